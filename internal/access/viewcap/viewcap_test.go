package viewcap

import (
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func count(g *Shares, address netip.Addr, post int64) bool {
	seat, ok, _ := g.Take(address, post, 20_000, 0)
	if ok {
		seat.Leave(true)
	}
	return ok
}

func TestAFloodOfAddressesNeitherFreesNorCapsAnyone(t *testing.T) {
	t.Parallel()
	g, heavy := New(3), netip.MustParseAddr("203.0.113.1")
	for range 3 {
		require.True(t, count(g, heavy, 1))
	}
	for n := range 3 * parts * pairsPerPart {
		if !count(g, netip.AddrFrom4([4]byte{11, byte(n >> 16), byte(n >> 8), byte(n)}), 1) {
			t.Fatal("a first view was capped")
		}
	}
	assert.False(t, count(g, heavy, 1))
	for i := range g.parts {
		assert.LessOrEqual(t, len(g.parts[i].pairs), pairsPerPart)
	}
}

func TestASeatThatIsGivenBackWakesTheNextView(t *testing.T) {
	t.Parallel()
	g, address := New(1), netip.MustParseAddr("203.0.113.1")
	seat, _, _ := g.Take(address, 1, 20_000, 0)
	_, ok, wait := g.Take(address, 1, 20_000, 0)
	require.False(t, ok)
	seat.Leave(false)
	<-wait
	assert.True(t, count(g, address, 1))
	_, ok, wait = g.Take(address, 1, 20_000, 0)
	assert.False(t, ok)
	assert.Nil(t, wait, "the share is used up")
}
