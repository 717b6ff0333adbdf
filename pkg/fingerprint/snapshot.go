package fingerprint

import (
	"sync"

	"github.com/klauspost/compress/zstd"
)

// maxSnapshotBytes leaves most of an object's 256 KiB of annotations to others.
const maxSnapshotBytes = 32 << 10

// The options are constants, so neither constructor can fail. They are chosen for a small footprint.
var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(256<<10), zstd.WithEncoderCRC(false))
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxBodyBytes))
		return decoder
	})
)

// Snapshot compresses and seals a body. It returns "" if the result would exceed 32 KiB.
func (k *Key) Snapshot(body []byte) string {
	sealed := k.Seal("snapshot", compressor().EncodeAll(body, nil))
	if len(sealed) > maxSnapshotBytes {
		return ""
	}
	return sealed
}

// OpenSnapshot undoes Snapshot.
func (k *Key) OpenSnapshot(snapshot string) ([]byte, error) {
	compressed, err := k.Open("snapshot", snapshot)
	if err != nil {
		return nil, err
	}
	return decompressor().DecodeAll(compressed, nil)
}
