package redisconn

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redis/go-redis/v9"
)

// topologyError says that the server is not of the kind that the URL names. Such a server
// answers PING, and fails only some commands.
type topologyError string

func (e topologyError) Error() string { return string(e) }

func wrongTopology(err error) bool {
	_, ok := errors.AsType[topologyError](err)
	return ok
}

// expectSingle asks with HELLO, which no ACL can deny. A server that does not know it passes.
func expectSingle(ctx context.Context, conn *redis.Conn) error {
	hello, err := conn.Do(ctx, "hello", 2).Slice()
	if err != nil && !isReply(err) {
		return err
	}
	for i := 0; i+1 < len(hello); i += 2 {
		if mode := hello[i+1]; hello[i] == "mode" && (mode == "cluster" || mode == "sentinel") {
			return topologyError(fmt.Sprintf("this Redis runs in %[1]s mode: write redis+%[1]s:// (rediss+%[1]s:// for TLS)", mode))
		}
	}
	return nil
}

// expectCluster does not go by HELLO's mode, since a proxy in front of a cluster may give any.
func expectCluster(ctx context.Context, conn *redis.Conn) error {
	switch err := conn.ClusterKeySlot(ctx, "").Err(); {
	case !isReply(err):
		return err
	case strings.Contains(err.Error(), "cluster support disabled"):
		return topologyError("this Redis is no cluster: write redis:// (rediss:// for TLS)")
	}
	return nil
}
