package model

import "github.com/viewrank/viewrank/internal/sale"

// Sale is a sale as one request sees it.
type Sale struct {
	*sale.Sale
	Remaining int
	MyOrder   *Order
	// Of is its post, if it has one, among those of the sales that were read with it.
	Of Sibling
}

// NewSale returns a sale whose post joins the family.
func NewSale(standing sale.Standing, family *Family) *Sale {
	s := &Sale{Sale: standing.Sale, Remaining: standing.Remaining}
	if standing.MyOrder != nil {
		s.MyOrder = &Order{standing.MyOrder}
	}
	if s.PostID != nil {
		s.Of = family.Add(*s.PostID)
	}
	return s
}

// Sales is NewSale for a list.
func Sales(standings []sale.Standing, family *Family) []*Sale {
	sales := make([]*Sale, len(standings))
	for i, standing := range standings {
		sales[i] = NewSale(standing, family)
	}
	return sales
}

// ClaimResult is the answer to a claim.
type ClaimResult struct {
	Status ClaimStatus
	Sale   *Sale
}

// Order returns the reader's order, or nil.
func (r *ClaimResult) Order() *Order { return r.Sale.MyOrder }

// Order is a reader's item.
type Order struct{ *sale.Order }

// Status returns the order's status.
func (o *Order) Status() OrderStatus {
	if o.Confirmed {
		return OrderStatusConfirmed
	}
	return OrderStatusPending
}

// OrderConnection is a page of one sale's orders.
type OrderConnection struct {
	Nodes      []*Order
	PageInfo   *PageInfo
	TotalCount int
}

// NewOrderConnection describes a page that was asked for with the cursor after.
func NewOrderConnection(found sale.Page, after *string) *OrderConnection {
	nodes := make([]*Order, len(found.Orders))
	for i, order := range found.Orders {
		nodes[i] = &Order{order}
	}
	return &OrderConnection{nodes, NewPageInfo(nodes, after, found.More), found.Total}
}

// Edges returns the orders with their cursors.
func (c *OrderConnection) Edges() []*OrderEdge {
	edges := make([]*OrderEdge, len(c.Nodes))
	for i, node := range c.Nodes {
		edges[i] = &OrderEdge{Cursor: node.Cursor(), Node: node}
	}
	return edges
}
