package simulation

import (
	"bytes"
	"fmt"

	"github.com/putless/putless/pkg/armtest"
)

// resettingSize is the size at which a provider that merges resets the tier all the same.
const resettingSize = 3

// provider holds the habits that Azure has taken up in a history. No rule knows of them.
type provider struct {
	// ticks makes fields differ at every read, one of them in each element of an array.
	ticks bool
	// merges keeps the tier, which no request declares.
	merges bool
	// stamps shows when the resource was last written, by anyone.
	stamps bool
	// terse leaves the properties out of the reply to a PUT.
	terse bool
	// keptSKU, if set, is stored whatever a PUT says.
	keptSKU string

	reads int
}

// normalize is applied to what a PUT stores.
func (w *world) normalize(body map[string]any) {
	w.stores++
	w.etags.puts++
	w.blind = blindSpots{}
	properties := body["properties"].(map[string]any)
	delete(properties, "usage") // These are read-only, and no rule says so.
	delete(properties, "nodes")
	if w.setting.Rewrites {
		properties["sku"] = "Basic_v2"
	}
	if w.provider.keptSKU != "" {
		properties["sku"] = w.provider.keptSKU
	}
	if w.provider.stamps {
		properties["changedAt"] = fmt.Sprint("put-", w.stores)
	}
	if fmt.Sprint(properties["size"]) == fmt.Sprint(resettingSize) {
		properties["tier"] = "default"
	}
}

func (w *world) setMerging(merges bool) {
	w.provider.merges = merges
	w.azure.Define(widgetType, func(b *armtest.Behavior) {
		if b.Put = armtest.Replace; merges {
			b.Put = armtest.Merge
		}
	})
}

// tick adds the fields that move by themselves to a body that shows the resource.
func (p *provider) tick(body []byte) []byte {
	if !p.ticks {
		return body
	}
	p.reads++
	const properties = `"properties":{`
	moving := fmt.Appendf(nil, properties+`"usage":%d,"nodes":[{"name":"a","load":%d},{"name":"b","load":%d}],`, p.reads, 2*p.reads, 2*p.reads+1)
	return bytes.Replace(body, []byte(properties), moving, 1)
}

// resetPassword leaves no sign but a stamp: that of every write, or one that only resets move.
func (w *world) resetPassword(stamp string, serial int) {
	if w.edit(fmt.Sprintf(`{"properties": {"password": "reset-%d", %q: "reset-%[1]d"}}`, serial, stamp)) {
		w.blind.password = w.unsettled
	}
}

// respell changes only the letter case of a declared value. Where N is odd, PUTs then leave that alone.
func (w *world) respell(n, serial int) {
	sku := pick(serial, "Basic", "bAsic", "baSic", "basIc", "basiC")
	if w.provider.keptSKU = ""; w.edit(fmt.Sprintf(`{"properties": {"sku": %q}}`, sku)) && n%2 == 1 {
		w.provider.keptSKU = sku
	}
}
