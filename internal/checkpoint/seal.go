package checkpoint

import (
	"bytes"
	"encoding/json"
	"fmt"

	"dsh-doctor/internal/disk"
)

const checksumKey = "checksum"

// writeSealed stores an object with a checksum, which exposes damage that leaves it valid JSON.
func writeSealed(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	_, sum := checksums(data)
	return disk.Write(path, fmt.Appendf(bytes.TrimSuffix(data, []byte("\n}")), ",\n  %q: %q\n}\n", checksumKey, sum), 0o600)
}

// sealIsBroken is false of an object without a checksum, as earlier releases wrote them.
func sealIsBroken(data []byte) bool {
	stated, actual := checksums(data)
	return stated != nil && stated != actual
}

// checksums covers every other key, known to this release or not, and ignores the layout.
func checksums(data []byte) (stated any, actual string) {
	var object map[string]any
	_ = json.Unmarshal(data, &object) // the callers have parsed or encoded it
	stated = object[checksumKey]
	delete(object, checksumKey)
	sorted, _ := json.Marshal(object) // what was decoded always encodes
	return stated, Hash(sorted)
}
