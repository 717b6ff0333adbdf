package e2e_test

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	corev1 "k8s.io/api/core/v1"
	eventsv1 "k8s.io/api/events/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/putless/putless/pkg/api/v1alpha1"
)

var (
	// canaryWord is also matched backwards, as a list of bytes, and in hexadecimal with whatever escapes between the letters.
	canaryWord = regexp.MustCompile(`(?i)canary[^a-z]|yranac|99,? 97,? 110,? 97,? 114,? 121|` +
		strings.Join([]string{"63", "61", "6e", "61", "72", "79"}, `(?:%|\\x|\\u00|;&#x|, 0x| )?`))
	base64Run = regexp.MustCompile(`[\w+/-]{10,}`)
	unzstd, _ = zstd.NewReader(nil)
)

// canaryIn returns the surroundings of a secret in a text, however often that was encoded or compressed, or "".
func canaryIn(text string) string {
	if at := canaryWord.FindStringIndex(text); at != nil {
		return text[max(at[0]-200, 0):min(at[1]+50, len(text))]
	}
	for _, run := range base64Run.FindAllString(text, -1) {
		run = strings.NewReplacer("-", "+", "_", "/").Replace(run)
		for skip := range 4 { // Other text may run into it.
			decoded, _ := base64.RawStdEncoding.DecodeString(run[skip:])
			if plain, err := unzstd.DecodeAll(decoded, nil); err == nil {
				decoded = plain
			} else if plain, err := gzip.NewReader(bytes.NewReader(decoded)); err == nil {
				decoded, _ = io.ReadAll(plain)
			}
			if found := canaryIn(string(decoded)); found != "" {
				return found
			}
		}
	}
	return ""
}

// leaks searches every version of every object, the ConfigMaps, the events, the log and the metrics.
func (s *scene) leaks() map[string]string {
	s.t.Helper()
	var (
		present    v1alpha1.ARMResourceList
		events     eventsv1.EventList
		configMaps corev1.ConfigMapList
	)
	s.must(s.Client.List(s.t.Context(), &present))
	s.must(s.Client.List(s.t.Context(), &events))
	s.must(s.Client.List(s.t.Context(), &configMaps))
	for _, obj := range present.Items {
		s.history(obj.Name) // The watch has to catch up.
	}
	s.mu.Lock()
	objects, err := json.Marshal(s.versions)
	s.mu.Unlock()
	s.must(err)
	wantText(s.t, string(objects), "putless.dev/snapshot", "conditions")
	wantText(s.t, s.Metrics(), "putless_arm_requests_total")

	places := map[string]string{
		"an object": string(objects), "an event": events.String(), "a ConfigMap": configMaps.String(), "the log": s.Log(), "a metric": s.Metrics(),
	}
	for place, text := range places {
		if places[place] = canaryIn(text); places[place] == "" {
			delete(places, place)
		}
	}
	return places
}

func (s *scene) wantNoCanary() {
	s.t.Helper()
	for place, text := range s.leaks() {
		s.t.Errorf("a secret shows in %s: %q", place, text)
	}
}

func TestTheSearchFindsASecretInEveryEncoding(t *testing.T) {
	each := func(format string) (text string) {
		for _, b := range []byte(rotatedCanary) {
			text += fmt.Sprintf(format, b)
		}
		return text
	}
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	padded := strings.Repeat("a value that compresses, ", 20) + rotatedCanary
	var zipped bytes.Buffer
	zipper := gzip.NewWriter(&zipped)
	_, _ = io.WriteString(zipper, padded)
	_ = zipper.Close()
	compressor, _ := zstd.NewWriter(nil)
	backwards := []byte(rotatedCanary)
	slices.Reverse(backwards)

	for name, leak := range map[string]string{
		"plain": rotatedCanary, "upper case": strings.ToUpper(rotatedCanary), "backwards": string(backwards),
		"base64": encode(rotatedCanary), "base64, shifted by one": encode("x" + rotatedCanary), "base64, shifted by two": encode("xy" + rotatedCanary),
		"base64 after a word": "key" + encode(rotatedCanary), "base64 twice": encode(encode(rotatedCanary)),
		"base64 for URLs": base64.RawURLEncoding.EncodeToString([]byte("\xff\xfe" + rotatedCanary)),
		"hexadecimal":     hex.EncodeToString([]byte(rotatedCanary)), "percent": each("%%%02X"), "JSON escapes": each(`\u%04x`), "entities": each("&#x%x;"),
		"bytes": fmt.Sprintf("%d", []byte(rotatedCanary)), "Go bytes": fmt.Sprintf("%#v", []byte(rotatedCanary)),
		"gzip": encode(zipped.String()), "a snapshot that is not sealed": encode(string(compressor.EncodeAll([]byte(padded), nil))),
	} {
		if canaryIn(`{"note": "`+leak+`"}`) == "" {
			t.Errorf("%s: the search misses %s", name, leak)
		}
	}
	if found := canaryIn("a harmless text, and " + encode("another harmless text")); found != "" {
		t.Errorf("the search finds %q", found)
	}
}

func TestTheSearchFindsAPlantedLeakInEveryPlace(t *testing.T) {
	s := canaryScene(t)
	s.wantNoCanary()
	encoded := base64.StdEncoding.EncodeToString([]byte(sentCanary))
	s.Patch("widget", "metadata: {annotations: {example.com/note: "+encoded+"}}")
	s.Patch("widget", "metadata: {annotations: {example.com/note: null}}")
	s.Config.Logger.V(7).Info("planted", "value", encoded)
	s.must(s.Client.Create(t.Context(), &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Name: "planted"}, BinaryData: map[string][]byte{"k": []byte(sentCanary)}}))
	// The type is a label of the metrics, and Azure's refusal becomes an event. putless cannot know that either is a secret.
	s.Create("planted", strings.Replace(plainWidget, "/widgets", "/canary1", 1))
	s.AwaitReady("planted")
	s.refuse(widgetID, "canary-unknown")
	s.Patch("widget", `metadata: {annotations: {putless.dev/force-put: now}}`)
	s.AwaitEvent("widget", "Rejected")

	want := []string{"a ConfigMap", "a metric", "an event", "an object", "the log"}
	if got := slices.Sorted(maps.Keys(s.leaks())); !slices.Equal(got, want) {
		t.Errorf("the search finds leaks in %q, want %q", got, want)
	}
}
