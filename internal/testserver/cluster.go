package testserver

import (
	"context"
	"fmt"
	"testing"
)

const (
	clusterSlots   = 16384
	clusterMasters = 3
)

// Cluster is three masters with no replicas. It needs Redis 7.
type Cluster struct {
	group
	// Nodes own a third of the slots each, in order.
	Nodes []*Redis
}

// StartCluster starts a cluster and waits until every node serves its slots.
func StartCluster(ctx context.Context, options RedisOptions) (*Cluster, error) {
	c := &Cluster{}
	return ready(c, c.start(ctx, options))
}

// NewCluster is StartCluster for a test.
func NewCluster(tb testing.TB, options RedisOptions) *Cluster {
	tb.Helper()
	return forTest(tb, StartCluster, options)
}

func (c *Cluster) start(ctx context.Context, options RedisOptions) error {
	for i := range clusterMasters {
		bus, err := FreePort(ctx)
		if err != nil {
			return err
		}
		node, err := c.add(ctx, options, nil, "cluster-enabled yes", fmt.Sprint("cluster-port ", bus))
		if err != nil {
			return err
		}
		pipe := node.client.Pipeline()
		pipe.Do(ctx, "cluster", "set-config-epoch", i+1)
		pipe.Do(ctx, "cluster", "addslotsrange", i*clusterSlots/clusterMasters, (i+1)*clusterSlots/clusterMasters-1)
		if _, err := pipe.Exec(ctx); err != nil {
			return fmt.Errorf("assign slots: %w", err)
		}
		for _, earlier := range c.Nodes {
			if err := earlier.client.Do(ctx, "cluster", "meet", loopback, node.port, bus).Err(); err != nil {
				return fmt.Errorf("join the cluster: %w", err)
			}
		}
		c.Nodes = append(c.Nodes, node)
	}
	for _, node := range c.Nodes {
		if err := awaitInfo(ctx, node, "cluster_state:ok", "cluster", "info"); err != nil {
			return err
		}
	}
	return nil
}

// URL is the cluster's redis-url.
func (c *Cluster) URL() string {
	return redisURL("+cluster", c.Nodes, c.Nodes[0].options.Password).String()
}
