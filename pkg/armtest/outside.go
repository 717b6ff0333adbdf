package armtest

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
)

// Put creates or replaces a resource as another client would, but at once: it
// is not counted, and locks, faults and running operations do not stop it. A
// missing resource group is created too.
func (s *Server) Put(id, body string) error { return Outsider{server: s}.Put(id, body) }

// Put is [Server.Put] under the actor's name.
func (o Outsider) Put(id, body string) error {
	s := o.server
	at, err := parseID(id)
	if err != nil {
		return err
	}
	requested, err := decodeObject([]byte(body))
	if err != nil {
		return fmt.Errorf("putting %s: %w", id, err)
	}
	s.lock()
	defer s.mu.Unlock()
	defer s.actAs(o.actor, s.now)()
	return s.putDirectly(at, mergeInto(nil, requested, true))
}

func (s *Server) putDirectly(at address, body object) error {
	if err := s.validate(at, body).asError(); err != nil {
		return err
	}
	if groupID := at.groupID(); at.parentKey == keyOf(groupID) && s.resources[at.parentKey] == nil {
		group, err := parseID(groupID)
		if err != nil {
			return err
		}
		s.store(group, object{"location": cmp.Or(locationOf(body), "westus2")}, asClient)
	}
	s.addChildrenAbove(at.key)
	if err := s.checkParent(at).asError(); err != nil {
		return err
	}
	s.rememberForStaleReads(at)
	if r := s.store(at, body, asClient); r.operation == nil {
		s.settle(r)
	}
	return nil
}

// Edit applies a JSON merge patch (RFC 7386) to a resource, at once and
// uncounted. It may change any value, read-only and write-only ones too. Azure
// Policy and the side effects of a PUT do not apply.
func (s *Server) Edit(id, patch string) error { return Outsider{server: s}.Edit(id, patch) }

// Edit is [Server.Edit] under the actor's name.
func (o Outsider) Edit(id, patch string) error {
	s := o.server
	changes, err := decodeObject([]byte(patch))
	if err != nil {
		return fmt.Errorf("editing %s: %w", id, err)
	}
	return o.change(id, func(r *resource) error {
		body := mergeInto(s.trueState(r), changes, true)
		if err := s.validate(r.address, body).asError(); err != nil {
			return err
		}
		s.rememberForStaleReads(r.address)
		s.store(r.address, body, asProvider)
		return nil
	})
}

// Delete removes a resource and all beneath it, at once and uncounted, even if
// it is locked, busy or in use.
func (s *Server) Delete(id string) error { return Outsider{server: s}.Delete(id) }

// Delete is [Server.Delete] under the actor's name.
func (o Outsider) Delete(id string) error {
	s := o.server
	return o.change(id, func(r *resource) error {
		s.rememberForStaleReads(r.address)
		s.remove(r)
		return nil
	})
}

// SetProvisioningState makes a resource show a state until it is next written
// or its operation ends. It does not make the resource refuse writes.
func (s *Server) SetProvisioningState(id, state string) error {
	return s.change(id, func(r *resource) error {
		r.state = state
		s.touch(r)
		return nil
	})
}

// RotateKeys changes the keys that a resource's actions return, and nothing that a GET shows.
func (s *Server) RotateKeys(id string) error {
	return s.change(id, func(r *resource) error {
		r.keySerial = s.nextSerial()
		return nil
	})
}

func (s *Server) change(id string, apply func(*resource) error) error {
	return Outsider{server: s}.change(id, apply)
}

func (o Outsider) change(id string, apply func(*resource) error) error {
	s := o.server
	s.lock()
	defer s.mu.Unlock()
	defer s.actAs(o.actor, s.now)()
	s.addChildrenAbove(keyOf(id))
	r := s.resources[keyOf(id)]
	if r == nil || r.isRoot() {
		return fmt.Errorf("the resource %q does not exist", id)
	}
	return apply(r)
}

// SetPolicyTags acts as an Azure Policy that sets these tags whenever a
// resource with a location is written. Nil ends it.
func (s *Server) SetPolicyTags(tags map[string]string) {
	s.lock()
	defer s.mu.Unlock()
	s.policyTags = maps.Clone(tags)
}

// Exists reports whether there is such a resource, even one that is still being created.
func (s *Server) Exists(id string) bool {
	return s.change(id, func(*resource) error { return nil }) == nil
}

// Value returns the true value at a JSON Pointer in a resource, write-only or
// not: a string as it is, anything else as JSON, and "" if there is none. The
// empty pointer gives the whole resource.
func (s *Server) Value(id, pointer string) string {
	s.lock()
	defer s.mu.Unlock()
	s.addChildrenAbove(keyOf(id))
	r := s.resources[keyOf(id)]
	if r == nil || r.isRoot() {
		return ""
	}
	switch value := valueAt(s.trueState(r), pointer).(type) {
	case nil:
		return ""
	case string:
		return value
	default:
		return string(encode(value))
	}
}

// IDs returns the IDs of all resources, sorted. It leaves out the children of [Behavior.ComesWith] that nobody has written.
func (s *Server) IDs() []string {
	s.lock()
	defer s.mu.Unlock()
	var ids []string
	for _, r := range s.resources {
		if !r.isRoot() && !r.unwritten {
			ids = append(ids, r.id)
		}
	}
	slices.Sort(ids)
	return ids
}
