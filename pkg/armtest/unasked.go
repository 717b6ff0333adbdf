package armtest

import (
	"maps"
	"slices"
	"strings"
)

// addChildrenAbove makes the children of [Behavior.ComesWith] for each resource that a path leads through.
// Waiting until they are asked for keeps a test with thousands of storage accounts from paying for four times as many services.
func (s *Server) addChildrenAbove(key string) {
	for end, c := range key {
		if c != '/' {
			continue
		}
		if r := s.resources[key[:end]]; r != nil && !r.furnished && len(s.behavior(r.typeKey).ComesWith) > 0 && s.visible(r.key) != nil {
			s.addChildren(r)
		}
	}
}

func (s *Server) addChildren(r *resource) {
	r.furnished = true
	children := s.behavior(r.typeKey).ComesWith
	for _, child := range slices.Sorted(maps.Keys(children)) {
		collection, name, _ := strings.Cut(child, "/")
		if at := r.child(collection, name); s.resources[at.key] == nil {
			s.store(at, object{"properties": cloneObject(children[child])}, asProvider).unwritten = true
		}
	}
}

// addSmartDetection makes what a new Application Insights component brings into its group. Deleting the component leaves both there.
func addSmartDetection(s *Server, component *resource) {
	if component.furnished || component.parent.typeKey != groupType {
		return
	}
	component.furnished = true
	providers := component.parent.id + "/providers/"
	actionGroup := providers + "microsoft.insights/actiongroups/Application Insights Smart Detection"
	add := func(id string, properties object) {
		if at, err := parseID(id); err == nil && s.resources[at.key] == nil {
			s.store(at, object{"location": "global", "properties": properties}, asProvider)
		}
	}
	add(actionGroup, object{"groupShortName": "SmartDetect", "enabled": true})
	add(providers+"microsoft.alertsmanagement/smartDetectorAlertRules/Failure Anomalies - "+component.name, object{
		"state": "Enabled", "scope": []any{component.id}, "actionGroups": object{"groupIds": []any{actionGroup}},
	})
}
