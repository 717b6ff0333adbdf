package drift

import (
	"bytes"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/internal/jsonutil"
)

// ProvisioningState returns properties.provisioningState, or "" if the body has none.
func ProvisioningState(body []byte) string { return textAt(body, "properties", "provisioningState") }

// textAt returns the string that the member names lead to, or "".
func textAt(body []byte, names ...string) string {
	decoder := jsonutil.NewDecoder(body)
	for _, name := range names {
		if !seekMember(decoder, name) {
			return ""
		}
	}
	text, _ := decoder.ReadToken() // Broken JSON is reported by whatever reads the body next.
	if text.Kind() != '"' {
		return ""
	}
	return text.String()
}

func hasProperties(body []byte) bool {
	decoder := jsonutil.NewDecoder(body)
	return seekMember(decoder, "properties") && decoder.PeekKind() == '{'
}

// seekMember enters an object, and stops before the value of the named member.
func seekMember(decoder *jsontext.Decoder, name string) bool {
	if open, err := decoder.ReadToken(); err != nil || open.Kind() != '{' {
		return false
	}
	for decoder.PeekKind() == '"' {
		quoted, err := decoder.ReadValue()
		if err != nil {
			return false
		}
		if bytes.IndexByte(quoted, '\\') >= 0 {
			quoted = quoted.Clone()
			_ = quoted.Format() // It only undoes needless escapes.
		}
		if bytes.EqualFold(quoted[1:len(quoted)-1], []byte(name)) {
			return true
		}
		if decoder.SkipValue() != nil {
			return false
		}
	}
	return false
}

func isSuccess(state string) bool {
	return state == "" || strings.EqualFold(state, "Succeeded") || strings.EqualFold(state, "Completed")
}

func isFailure(state string) bool {
	return strings.EqualFold(state, "Failed") || strings.EqualFold(state, "Canceled") || strings.EqualFold(state, "Cancelled")
}

func isDeleting(state string) bool { return strings.EqualFold(state, "Deleting") }
