package testserver

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"testing"
)

const masterName = "main"

// Sentinel is a master and a replica, watched by three sentinels.
// If the servers have a password, the sentinels have another.
type Sentinel struct {
	group
	// Master and Replica swap at each Failover.
	Master, Replica *Redis
	Sentinels       []*Redis
}

// StartSentinel starts a Sentinel group and waits until the replica is in step.
func StartSentinel(ctx context.Context, options RedisOptions) (*Sentinel, error) {
	s := &Sentinel{}
	return ready(s, s.start(ctx, options))
}

// NewSentinel is StartSentinel for a test.
func NewSentinel(tb testing.TB, options RedisOptions) *Sentinel {
	tb.Helper()
	return forTest(tb, StartSentinel, options)
}

func (s *Sentinel) start(ctx context.Context, options RedisOptions) (err error) {
	if s.Master, err = s.add(ctx, options, nil); err != nil {
		return err
	}
	if s.Replica, err = s.add(ctx, options, nil, replicaOf(s.Master)); err != nil {
		return err
	}
	if err := s.awaitReplica(ctx); err != nil {
		return err
	}
	own := RedisOptions{TLS: options.TLS, Host: options.Host}
	watch := []string{
		fmt.Sprintf("sentinel monitor %s %s %d 2", masterName, loopback, s.Master.port),
		"sentinel down-after-milliseconds " + masterName + " 5000",
		"sentinel failover-timeout " + masterName + " 5000",
	}
	if options.Password != "" {
		own.Password = "sentinel-" + options.Password
		watch = append(watch, fmt.Sprintf("sentinel auth-pass %s %q", masterName, options.Password))
	}
	for range 3 {
		sentinel, err := s.add(ctx, own, []string{"--sentinel"}, watch...)
		if err != nil {
			return err
		}
		s.Sentinels = append(s.Sentinels, sentinel)
	}
	return poll(ctx, "the sentinels to find the replica", func(ctx context.Context) error {
		for _, sentinel := range s.Sentinels {
			if replicas, err := sentinel.client.Do(ctx, "sentinel", "replicas", masterName).Slice(); len(replicas) == 0 {
				return errors.Join(errors.New("a sentinel knows none"), err)
			}
		}
		return nil
	})
}

// URL is the group's redis-url.
func (s *Sentinel) URL() string {
	u := redisURL("+sentinel", s.Sentinels, s.Master.options.Password)
	u.Path = masterName
	if password := s.Sentinels[0].options.Password; password != "" {
		query := u.Query()
		query.Set("sentinel-password", password)
		u.RawQuery = query.Encode()
	}
	return u.String()
}

// Failover kills the master, has the sentinels promote the replica, and brings the
// old master back as its replica. Writes that were not yet replicated are lost.
func (s *Sentinel) Failover(ctx context.Context) error {
	s.Master.Stop()
	leader := s.Sentinels[0]
	err := poll(ctx, "the replica's promotion", func(ctx context.Context) error {
		if namesMaster(ctx, leader, s.Replica) {
			return nil
		}
		return errors.Join(errors.New("not yet promoted"), leader.client.Do(ctx, "sentinel", "failover", masterName).Err())
	})
	if err != nil {
		return err
	}
	s.Master, s.Replica = s.Replica, s.Master
	s.Master.role, s.Replica.role = nil, []string{replicaOf(s.Master)}
	err = poll(ctx, "the sentinels to agree", func(ctx context.Context) error {
		for _, sentinel := range s.Sentinels {
			if !namesMaster(ctx, sentinel, s.Master) {
				return errors.New("one names the old master")
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.Replica.Start(ctx); err != nil {
		return err
	}
	return s.awaitReplica(ctx)
}

func (s *Sentinel) awaitReplica(ctx context.Context) error {
	return awaitInfo(ctx, s.Replica, "master_link_status:up", "info", "replication")
}

func namesMaster(ctx context.Context, sentinel, master *Redis) bool {
	addr, err := sentinel.client.Do(ctx, "sentinel", "get-master-addr-by-name", masterName).StringSlice()
	return err == nil && addr[1] == strconv.Itoa(master.port)
}

func replicaOf(master *Redis) string { return fmt.Sprint("replicaof ", loopback, " ", master.port) }
