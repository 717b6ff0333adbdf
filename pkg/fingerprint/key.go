package fingerprint

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/cespare/xxhash/v2"
)

// KeySize is the least number of random bytes in a key.
const KeySize = 32

// Key keeps what putless stores from revealing the secrets in requests and bodies. It is safe for concurrent use.
type Key struct {
	mac  []byte
	seed uint64
	aead cipher.AEAD
}

// NewKey derives a key from at least KeySize random bytes.
func NewKey(secret []byte) (*Key, error) {
	if len(secret) < KeySize {
		return nil, fmt.Errorf("the key has %d bytes, and needs at least %d", len(secret), KeySize)
	}
	material, err := hkdf.Key(sha256.New, secret, nil, "putless v1", 32+32+8)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(material[32:64])
	if err != nil {
		return nil, err
	}
	aead, err := cipher.NewGCMWithRandomNonce(block)
	if err != nil {
		return nil, err
	}
	return &Key{mac: material[:32], aead: aead, seed: binary.BigEndian.Uint64(material[64:])}, nil
}

// RandomKey returns a key that ends with the process, for records that no other is to read.
func RandomKey() *Key {
	secret := make([]byte, KeySize)
	rand.Read(secret)
	key, _ := NewKey(secret) // It is long enough.
	return key
}

// Hash returns "v1:" and the seeded xxhash of a normalized body.
func (k *Key) Hash(normalized []byte) string {
	var digest xxhash.Digest
	digest.ResetWithSeed(k.seed)
	_, _ = digest.Write(normalized) // It cannot fail.
	return fmt.Sprintf("v1:%016x", digest.Sum64())
}

// Digest returns 128 bits of the HMAC-SHA256 of the parts. The purpose keeps one use apart from another.
func (k *Key) Digest(purpose string, parts ...string) string {
	mac := hmac.New(sha256.New, k.mac)
	var framed []byte
	for _, part := range append([]string{purpose}, parts...) {
		framed = append(binary.BigEndian.AppendUint64(framed[:0], uint64(len(part))), part...)
		mac.Write(framed)
	}
	return base64.RawURLEncoding.EncodeToString(mac.Sum(nil)[:16])
}

// Seal encrypts data for one purpose, as base64.
func (k *Key) Seal(purpose string, data []byte) string {
	return base64.StdEncoding.EncodeToString(k.aead.Seal(nil, nil, data, []byte(purpose)))
}

// Open undoes Seal.
func (k *Key) Open(purpose, sealed string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(sealed)
	if err == nil {
		data, err = k.aead.Open(data[:0], nil, data, []byte(purpose))
	}
	if err != nil {
		return nil, errors.New("the " + purpose + " is damaged, or was sealed under another key")
	}
	return data, nil
}
