package armresource

import (
	"bytes"
	"iter"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/api/v1alpha1"
	"github.com/putless/putless/pkg/internal/jsonutil"
)

// Pick returns the JSON at each path in the tree of a reply of this size, and nil where there is none. Do not change the results: paths
// may overlap, or spell one place in many ways, so the results share their memory, and take about twice that of the reply at most.
func Pick(document any, size int, paths iter.Seq[v1alpha1.Pointer]) map[v1alpha1.Pointer][]byte {
	values, byPlace := map[v1alpha1.Pointer][]byte{}, map[jsontext.Pointer][]byte{}
	var whole []byte
	spare := size
	for path := range paths {
		value, place := lookup(document, path)
		if value != nil && byPlace[place] == nil {
			text, _ := jsonutil.Encode(value) // It was decoded from JSON.
			if spare -= len(text); spare < 0 {
				if whole == nil {
					whole, _ = jsonutil.Encode(document)
				}
				if at := bytes.Index(whole, text); at >= 0 { // A value is spelled alike wherever it stands.
					text = whole[at:][:len(text):len(text)]
				}
			}
			byPlace[place] = text
		}
		values[path] = byPlace[place]
	}
	return values
}
