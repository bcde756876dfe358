package viewranktest_test

import (
	"fmt"
	"log"
	"time"

	"github.com/viewrank/viewrank/viewranktest"
)

func Example() {
	// In a test, write server := viewranktest.New(t) and nothing else.
	server, err := viewranktest.Start()
	if err != nil {
		log.Fatal(err)
	}
	defer server.Close()

	post := server.CreatePost("Hello, world")
	fmt.Println(server.Visitor("first").RecordView(post))
	fmt.Println(server.Visitor("second").RecordView(post))
	fmt.Println(server.Visitor("first").RecordView(post))

	fmt.Println("in SQL:", server.StoredViews(post))
	server.Flush()
	fmt.Println("in SQL:", server.StoredViews(post))

	server.Advance(24 * time.Hour)
	fmt.Println(server.Visitor("first").Must(`{
		today: rankings(period: DAY) { views }
		ever: rankings(period: ALL_TIME) { rank views post { slug } }
	}`, nil, nil))
	// Output:
	// {COUNTED 1}
	// {COUNTED 2}
	// {DUPLICATE 2}
	// in SQL: 0
	// in SQL: 2
	// {"today":[],"ever":[{"rank":1,"views":2,"post":{"slug":"hello-world"}}]}
}
