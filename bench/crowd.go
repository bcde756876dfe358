package main

import (
	"fmt"
	"net/netip"
)

// addresses keeps each under 600 requests a minute, up to a million requests a second.
const addresses = 100_000

// crowd is the user agents of a site's readers, mostly Chrome and Safari on
// phones and desktops. With the addresses they tell 25 million visitors apart.
type crowd []string

func newCrowd() (c crowd) {
	const (
		blink   = " AppleWebKit/537.36 (KHTML, like Gecko) "
		webKit  = " AppleWebKit/605.1.15 (KHTML, like Gecko) "
		windows = "(Windows NT 10.0; Win64; x64)"
		mac     = "(Macintosh; Intel Mac OS X 10_15_7)"
		android = "(Linux; Android 10; K)"
	)
	for i := range 32 {
		release, major, minor := 110+i, 15+i/8, i%8
		chrome := fmt.Sprintf("Chrome/%d.0.0.0", release)
		safari := fmt.Sprintf("Version/%d.%d", major, minor)
		for _, agent := range []string{
			android + blink + chrome + " Mobile Safari/537.36",
			fmt.Sprintf("(Linux; Android 14; SM-S918B)%s%s Mobile Safari/537.36", blink, chrome),
			windows + blink + chrome + " Safari/537.36",
			mac + blink + chrome + " Safari/537.36",
			fmt.Sprintf("%s%s%s Safari/537.36 Edg/%d.0.0.0", windows, blink, chrome, release),
			fmt.Sprintf("(iPhone; CPU iPhone OS %d_%d like Mac OS X)%s%s Mobile/15E148 Safari/604.1", major, minor, webKit, safari),
			mac + webKit + safari + " Safari/605.1.15",
			fmt.Sprintf("(Windows NT 10.0; Win64; x64; rv:%[1]d.0) Gecko/20100101 Firefox/%[1]d.0", release),
		} {
			c = append(c, "Mozilla/5.0 "+agent)
		}
	}
	return c
}

// userAgent changes with each visitor, and with each return to an address.
func (c crowd) userAgent(visitor int64) string {
	return c[(visitor%addresses+visitor/addresses)%int64(len(c))]
}

// address only ever appears in a header. It lies outside the ranges of trusted proxies.
func address(visitor int64) netip.Addr {
	n := visitor % addresses
	return netip.AddrFrom4([4]byte{11, byte(n >> 16), byte(n >> 8), byte(n)}) //nolint:gosec // One byte at a time.
}
