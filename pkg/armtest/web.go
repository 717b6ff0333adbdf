package armtest

import "strings"

var webApp = Behavior{ShownByChild: map[string]string{"config/web": "/properties/siteConfig"}}

// hideSettings turns the settings that only a child shows into nulls.
func hideSettings(body object, b *Behavior) {
	for _, pointer := range b.ShownByChild {
		settings, _ := valueAt(body, pointer).(object)
		for name := range settings {
			settings[name] = nil
		}
	}
}

// settingsAt returns the body of a child that shows some of its parent's settings, or nil.
func (s *Server) settingsAt(at address) object {
	parent := s.visible(at.parentKey)
	if parent == nil {
		return nil
	}
	b := s.behavior(parent.typeKey)
	for child, pointer := range b.ShownByChild {
		if at.key != parent.key+"/"+strings.ToLower(child) {
			continue
		}
		body := cloneObject(parent.body)
		for _, hidden := range b.WriteOnly {
			deleteAt(body, hidden)
		}
		return object{"id": parent.id + "/" + child, "name": parent.name, "properties": valueAt(body, pointer)}
	}
	return nil
}
