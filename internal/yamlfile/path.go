package yamlfile

import (
	"strconv"
	"strings"
)

// At follows a dotted path of keys and list indexes, such as "hosts.0.port". It is nil-safe.
func (n *Node) At(path string) *Node {
	for step := range strings.SplitSeq(path, ".") {
		if index, err := strconv.Atoi(step); n != nil && n.Kind == List && err == nil && index >= 0 && index < len(n.Items) {
			n = n.Items[index]
		} else {
			n = n.Get(step)
		}
	}
	return n
}
