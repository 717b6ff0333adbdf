package arm

import (
	"cmp"
	"context"
	"strings"
	"time"
)

// Collection names the resources of one type in a subscription, in a resource group or under a parent.
type Collection struct {
	// id is a member's, less its name.
	id ID
}

// Siblings returns the collection that the resource lies in. It reports false for an ID that has no siblings.
func (id ID) Siblings() (Collection, bool) {
	if id.IsZero() || isKeyword(id.resourceType, subscriptionType) || isKeyword(id.resourceType, sharedKeyType) {
		return Collection{}, false
	}
	id.path = id.path[:strings.LastIndexByte(id.path, '/')]
	return Collection{id}, true
}

// InSubscription widens a collection of a resource group to the subscription. It reports false for any other.
func (c Collection) InSubscription() (Collection, bool) {
	segments := strings.SplitN(c.id.path, "/", 6)
	if len(segments) < 6 || !isKeyword(segments[3], "resourceGroups") || strings.Count(segments[5], "/") != 2 {
		return Collection{}, false
	}
	c.id.path = strings.Join(append(segments[:3], segments[5]), "/")
	return c, true
}

// Key returns the collection's path in lower case.
func (c Collection) Key() string { return c.id.Key() }

// AdmitPage is [Client.Admit] for a page of a collection, which draws on the provider's quota for lists as well.
func (c *Client) AdmitPage(of Collection, urgency Urgency) time.Duration {
	return c.Admit(of.id, pages, urgency)
}

// ReadPage reads the page that an earlier one's Next leads to, or the first page if next is "".
func (c *Client) ReadPage(ctx context.Context, of Collection, apiVersion, next string) (Page, error) {
	return c.page(ctx, request{id: of.id, traffic: pages}, of.id.escapedPath(), apiVersion, next)
}

// ReadQuotas are the quotas that all reads of one type in one subscription share, in requests per second.
type ReadQuotas struct {
	// Gets holds each quota that a GET draws on. Types that share one know it by the same name.
	Gets map[string]float64
	// Pages is the lowest quota that a page of a list draws on.
	Pages float64
}

// ReadQuotas returns the rates that Azure's documented figures sustain, or for ARM's own quota what the Pacer's ReadRate implies.
func (c *Client) ReadQuotas(of Collection) ReadQuotas {
	atEntrance := entranceFor(Reads).rate
	if c.pacer != nil {
		atEntrance = cmp.Or(c.pacer.opts.ReadRate/ourShare, atEntrance)
	}
	quotas := ReadQuotas{Gets: map[string]float64{"": atEntrance}, Pages: atEntrance}
	for _, l := range limitsOf(strings.ToLower(of.id.Type())+"/", pages) {
		if l.perResource {
			continue
		}
		if quotas.Pages = min(quotas.Pages, l.rate); l.traffic&Reads != 0 {
			quotas.Gets[l.types] = l.rate
		}
	}
	return quotas
}
