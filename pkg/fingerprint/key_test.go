package fingerprint

import (
	"crypto/rand"
	"regexp"
	"strings"
	"testing"
)

func TestEverythingDependsOnTheKey(t *testing.T) {
	key, other, body := keyOf(t, 1), keyOf(t, 2), []byte(`{"password":"hunter2"}`)
	if hash := key.Hash(body); hash == other.Hash(body) || !regexp.MustCompile(`^v1:[0-9a-f]{16}$`).MatchString(hash) {
		t.Errorf("the hash is %s under one key and %s under another", hash, other.Hash(body))
	}
	if key.Digest("a", "b") == other.Digest("a", "b") || key.Digest("a", "b", "c") == key.Digest("a", "bc") {
		t.Error("digests collide")
	}
	snapshot := key.Snapshot(body)
	if opened := must(key.OpenSnapshot(snapshot))(t); string(opened) != string(body) {
		t.Errorf("the snapshot opened as %s", opened)
	}
	if _, err := other.OpenSnapshot(snapshot); err == nil {
		t.Error("another key opened the snapshot")
	}
	if _, err := key.Open("operation", snapshot); err == nil {
		t.Error("a snapshot opened as an operation")
	}
	if _, err := NewKey([]byte("short")); err == nil {
		t.Error("a short key was taken")
	}
}

func TestSnapshotLimitAppliesAfterCompression(t *testing.T) {
	key, noise := keyOf(t, 1), make([]byte, 32<<10)
	rand.Read(noise)
	if key.Snapshot(noise) != "" {
		t.Error("an oversized snapshot was made")
	}
	large := strings.Repeat(`{"a":1}`, 200_000)
	if opened := must(key.OpenSnapshot(key.Snapshot([]byte(large))))(t); string(opened) != large {
		t.Error("a large body that compresses well did not come back")
	}
}
