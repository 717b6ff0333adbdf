package armtest_test

import (
	"testing"

	"github.com/putless/putless/pkg/armtest"
)

func TestUnknownMembersAreDropped(t *testing.T) {
	w := newWorld(t)
	w.Define(widgetType, func(b *armtest.Behavior) {
		b.NoState, b.Known = true, []string{"/properties/acl/action", "/properties/free"}
		b.Defaults["/properties/access"] = "Enabled"
	})
	w.apply(widget, `{"tags":{"a":"1"},"properties":{"acess":"Disabled","acl":{"action":"Deny","acton":"x"},"free":{"any":1}}}`)
	equal(t, w.Value(widget, "/properties"), `{"access":"Enabled","acl":{"action":"Deny"},"free":{"any":1}}`)
	equal(t, w.Value(widget, "/tags/a"), "1")
}

func TestASettingCountsOnlyInAnUpdate(t *testing.T) {
	const body = `{"properties":{"mode":"strict"}}`
	w := newWorld(t)
	w.Define(widgetType, func(b *armtest.Behavior) { b.IgnoredAtCreation = []string{"/properties/mode"} })
	w.put(widget, body).want(201).without("strict")
	w.put(widget, body).want(200, "strict")
}

func TestAnImmutableValueIsRefusedAndKept(t *testing.T) {
	w := newWorld(t)
	w.Define(widgetType, func(b *armtest.Behavior) { b.Immutable = []string{"/properties/disk/size"} })
	w.apply(widget, `{"properties":{"disk":{"size":1}}}`)
	w.put(widget, `{"properties":{"disk":{"size":2}}}`).want(409, "PropertyChangeNotAllowed", "'disk.size'")
	w.put(widget, `{"properties":{"disk":{"size":1}}}`).want(200)
	w.put(widget, `{}`).want(200, `"size":1`)
}

func TestAReplyCanBeThinnerThanTheGet(t *testing.T) {
	for _, style := range []armtest.OperationStyle{armtest.Synchronous, armtest.AsyncHeader, armtest.SucceededWithHeader} {
		w := newWorld(t)
		w.Define(widgetType, func(b *armtest.Behavior) { b.Create, b.ReplyOmits = style, []string{"/properties/usage"} })
		w.put(widget, `{"properties":{"usage":1,"size":2}}`).want(201, "size").without("usage")
		w.get(widget).want(200, "usage")
	}
}

func TestAHiddenChangeMovesOnlyTheETag(t *testing.T) {
	w := newWorld(t)
	w.Define(widgetType, func(b *armtest.Behavior) { b.ETag, b.WriteOnly = armtest.HeaderETag, []string{"/properties/password"} })
	w.apply(widget, `{"properties":{"password":"ours"}}`)
	before := w.get(widget)
	must(t, w.Edit(widget, `{"properties":{"password":"theirs"}}`))
	after := w.get(widget)
	equal(t, after.body, before.body)
	differ(t, after.header.Get("ETag"), before.header.Get("ETag"))
}
