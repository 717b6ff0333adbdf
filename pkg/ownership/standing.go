package ownership

// HasAccess reports whether Azure has shown that the object has a role on its resource: it has accepted a PUT, or let the object read what it adopted.
// A restore does not undo either. Every other state can be had without a role: an object's own rules can take a refusal for absence,
// and a PUT is in doubt for whoever strips the record.
func (s State) HasAccess() bool {
	isRestoredAdopter := s.Reason == "" && s.Before == Adopted
	return s.Written || s.Reason == Adopted || isRestoredAdopter
}

// CountsFor reports whether the object may bear on the other at all. Anyone can name any resource, so from another namespace that takes access.
func (o *Object) CountsFor(other *Object) bool {
	return o.Namespace == other.Namespace || o.HasAccess()
}

// NameFor returns what the other object's messages may call this one.
func (o *Object) NameFor(other *Object) string {
	if other.CountsFor(o) {
		return o.String()
	}
	return "an object in another namespace"
}
