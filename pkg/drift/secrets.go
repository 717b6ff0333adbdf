package drift

import (
	"encoding/json"
	"hash/maphash"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/putless/putless/pkg/fingerprint"
	"github.com/putless/putless/pkg/internal/secret"
	"github.com/putless/putless/pkg/rules"
)

// Secret reports whether the request's value at a JSON Pointer is a secret. Where it has no string or number, the place decides.
// Elements are numbered as in the paths of a difference.
func (r *Request) Secret(pointer string) bool {
	if r.secretAt == nil {
		body, _ := r.mask().Normalize(r.desired.Body) // The mask was made from this body.
		r.secretAt = secret.Test{Ruled: r.rules.Sensitive}.In(body)
	}
	for path := range r.desired.Secrets {
		if jsontext.Pointer(strings.ToLower(path)).Contains(jsontext.Pointer(strings.ToLower(pointer))) {
			return true
		}
	}
	return r.secretAt(pointer)
}

// Secrets returns Desired.Secrets.
func (r *Request) Secrets() map[string]string { return r.desired.Secrets }

// Scrub removes from a message the secrets of the request, of the earlier ones in the record, and of the live body, if there is one.
func (r *Request) Scrub(message string, record Record, live []byte) string {
	return secret.Scrub(message, r.secretsIn(live), record.Traces(r.key))
}

// secretsIn returns the request's secrets, and those of a live body.
func (r *Request) secretsIn(live []byte) []string {
	return slices.Concat(r.storedSecrets(), r.guessedIn(r.desired.Body), r.guessedIn(live))
}

func (r *Request) storedSecrets() []string { return slices.Sorted(maps.Values(r.desired.Secrets)) }

// guessedIn leaves out ARM IDs, since most messages hold a fragment of one.
func (r *Request) guessedIn(body []byte) []string {
	var secrets []string
	for _, v := range (secret.Test{Ruled: r.rules.Sensitive}).Scan(body) {
		if v.Secret() && len(v.Text) >= secret.MinScrubbed && !secret.IsID(v.Text) {
			secrets = append(secrets, v.Text)
		}
	}
	return secrets
}

// Traces returns those of the secrets that the record's requests have had.
func (r *Record) Traces(key *fingerprint.Key) secret.Traces {
	traces := secret.Traces{Salt: key.Digest("traces")}
	if text, err := key.OpenSnapshot(r.Secrets); err == nil {
		_ = json.Unmarshal(text, &traces) // It was sealed by Trace.
	}
	return traces
}

// Trace returns the record with the traces of the request's secrets. Store it before the request is sent.
func (r *Request) Trace(record Record) (traced Record, changed bool) {
	traced, dropped := record, false
	if r.memo == nil || r.memo.traced != r.tracedSum(record) {
		var now secret.Traces
		earlier := record.Traces(r.key)
		if now, dropped = earlier.With(r.storedSecrets(), r.guessedIn(r.desired.Body)); !reflect.DeepEqual(now, earlier) {
			text, _ := json.Marshal(now) // It holds only numbers and bytes.
			traced.Secrets = r.key.Snapshot(text)
		}
		if r.memo != nil {
			r.memo.traced = r.tracedSum(traced)
		}
	}
	traced.SecretsLost = r.LostSecrets(record) || dropped && !r.Vouched(record)
	return traced, traced.Secrets != record.Secrets || traced.SecretsLost != record.SecretsLost
}

// tracedSum counts the secrets, since a value may move from the spec to a Secret and leave the body as it was.
func (r *Request) tracedSum(record Record) uint64 {
	return maphash.String(memoSeed, record.Secrets) + uint64(len(r.desired.Secrets))
}

// LostSecrets reports whether Azure may hold a secret of an earlier request that has left no trace in the record.
// That ends once Azure is known to have taken this request in its place.
func (r *Request) LostSecrets(record Record) bool {
	if r.Vouched(record) && !record.Restored {
		return record.SecretsLost && !r.WasSent(record)
	}
	// The record was stripped, or is of 0.2.0 or earlier. A request with secrets has likely replaced one with others.
	untraced := record.Secrets == "" && record.Declared == "" && record.Owned.Written
	return record.SecretsLost || untraced && len(r.desired.Secrets)+len(r.guessedIn(r.desired.Body)) > 0
}

// SecretsIn returns the secrets in a body of the record's resource, for someone who passes its values on and has no request at hand.
func (r *Record) SecretsIn(key *fingerprint.Key, set *rules.Set, body []byte) []secret.Value {
	traces := r.Traces(key)
	var places []jsontext.Pointer
	for _, path := range r.declarations(key).Secrets {
		places = append(places, secret.AnyIndex(path))
	}
	holdsSecret := traces.Finder()
	return slices.DeleteFunc(secret.Test{Ruled: set.Sensitive}.Scan(body), func(v secret.Value) bool {
		// In a list, only the value tells the element that a secret fills from the others.
		inPlace := slices.ContainsFunc(places, func(place jsontext.Pointer) bool {
			return place.Contains(secret.AnyIndex(v.Path)) && (!strings.Contains(string(place)+"/", "/-/") || traces.Is(v.Text))
		})
		return v.Text == "" || !v.Secret() && !inPlace && !holdsSecret(v.Text)
	})
}
