package validate

import (
	"slices"
	"strings"

	"github.com/putless/putless/pkg/kube/manifestfile"
)

// sopsField is where SOPS keeps its keys and settings in a file that it has encrypted.
const sopsField = "sops"

func isEncrypted(value any) bool {
	text, _ := value.(string)
	return strings.HasPrefix(text, "ENC[") && strings.HasSuffix(text, "]")
}

// withoutEncrypted returns a Secret or a ConfigMap less what SOPS has added to it or encrypted, and the keys of the latter.
func withoutEncrypted(m manifestfile.Manifest) (plain manifestfile.Manifest, keys []string) {
	if m.Object[sopsField] == nil {
		return m, nil
	}
	m.Unstructured = m.DeepCopy()
	delete(m.Object, sopsField)
	for _, field := range []string{"data", "stringData", "binaryData"} {
		values, _ := m.Object[field].(map[string]any)
		for key, value := range values {
			if isEncrypted(value) {
				keys = append(keys, key)
				delete(values, key)
			}
		}
	}
	slices.Sort(keys)
	return m, keys
}
