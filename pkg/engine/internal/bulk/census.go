package bulk

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/putless/putless/pkg/arm"
)

// accountKey is one credential in one subscription. No list answers for the resources of another.
type accountKey struct {
	client       *arm.Client
	subscription string
}

// account holds the resources that share quotas.
type account struct {
	// getFailed is the last time that a GET failed which was to make up for a broken list.
	getFailed time.Time
	accountKey
	families map[familyKey]*family
}

type familyKey struct {
	resourceType, apiVersion string
	period                   time.Duration
}

// family holds the resources that one list could serve.
type family struct {
	familyKey
	account *account
	trust   *trust
	quotas  arm.ReadQuotas
	// getsPerSecond is the lowest of quotas.Gets.
	getsPerSecond float64
	// size counts the members, also those that no list can serve.
	size    int
	members map[uint64]*member // those that have been listable, by key
	// homes are the lists by resource group or by parent. whole is the list by subscription, if the type has one.
	homes map[string]*list
	whole *list
	plan  plan
}

// enroll returns the resource's member, brought up to date, or nil if it lies in no collection.
func (r *Reader) enroll(res Resource) *member {
	m := r.members[res.Owner]
	if m == nil || !m.is(res) {
		r.remove(res.Owner)
		siblings, ok := res.ID.Siblings()
		if !ok {
			return nil
		}
		m = &member{key: keyOf(res.ID.Key()), home: r.familyOf(res, siblings).homeOf(siblings)}
		m.home.residents++
		m.home.size++
		r.members[res.Owner] = m
	}
	// An object that only watches the resource must not take the place of the one that manages it.
	if m.setListable(res.Request != nil); m.listable {
		m.home.members[m.key] = m
	}
	return m
}

func (r *Reader) familyOf(res Resource, siblings arm.Collection) *family {
	accountKey := accountKey{res.Client, strings.ToLower(res.ID.Subscription())}
	a := r.accounts[accountKey]
	if a == nil {
		a = &account{accountKey: accountKey, families: map[familyKey]*family{}}
		r.accounts[accountKey] = a
	}
	key := familyKey{strings.ToLower(res.ID.Type()), res.APIVersion, res.Period}
	if a.families[key] == nil {
		if r.types[key.resourceType] == nil {
			r.types[key.resourceType] = &trust{}
		}
		quotas := res.Client.ReadQuotas(siblings)
		a.families[key] = &family{
			familyKey: key, account: a, trust: r.types[key.resourceType], members: map[uint64]*member{}, homes: map[string]*list{},
			quotas: quotas, getsPerSecond: slices.Min(slices.Collect(maps.Values(quotas.Gets))),
		}
	}
	return a.families[key]
}

func (f *family) homeOf(siblings arm.Collection) *list {
	key := siblings.Key()
	if f.homes[key] == nil {
		home := &list{family: f, collection: siblings, key: key}
		if wide, ok := siblings.InSubscription(); ok {
			if f.whole == nil {
				f.whole = &list{family: f, collection: wide, key: wide.Key()}
			}
			home.wider = f.whole
		}
		f.homes[key] = home
	}
	return f.homes[key]
}

func (r *Reader) remove(owner string) {
	m := r.members[owner]
	if m == nil {
		return
	}
	delete(r.members, owner)
	m.setListable(false)
	m.join(nil)
	f := m.home.family
	if f.members[m.key] == m { // Another object may have taken the resource over.
		delete(f.members, m.key)
	}
	if m.home.residents--; m.home.residents == 0 {
		delete(f.homes, m.home.key)
	}
	if f.size--; f.size == 0 {
		delete(f.account.families, f.familyKey)
	}
	if len(f.account.families) == 0 {
		delete(r.accounts, f.account.accountKey)
	}
}
