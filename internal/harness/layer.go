package harness

import (
	"errors"

	"dsh-doctor/internal/yamlfile"
)

// LayerKind says who wrote a layer.
type LayerKind int

// The layers, in the order in which they apply.
const (
	BundleLayer LayerKind = iota
	ProfileLayer
	HomeLayer
	OverlayLayer
)

// Layer is one patch file.
type Layer struct {
	Kind LayerKind
	// Bundle is nil in the user's layers.
	Bundle *Bundle
	YAML
}

// YAML is a YAML file, parsed if it could be read.
type YAML struct {
	File File
	// Doc is nil when the file is unreadable or Syntax is set.
	Doc    *yamlfile.Doc
	Syntax *yamlfile.SyntaxError
}

// ParseYAML parses a file as one of the Harness's two parsers does.
func ParseYAML(file File, dialect yamlfile.Dialect) YAML {
	parsed := YAML{File: file}
	if file.Err == nil {
		doc, err := yamlfile.Parse(file.Data, dialect)
		if !errors.As(err, &parsed.Syntax) {
			parsed.Doc = doc
		}
	}
	return parsed
}

// Root is the document's value, or nil when it has none.
func (y YAML) Root() *yamlfile.Node {
	if y.Doc == nil {
		return nil
	}
	return y.Doc.Root
}

// IsMapOrEmpty reports whether the file parses to what settings and credentials must be.
func (y YAML) IsMapOrEmpty() bool {
	root := y.Root()
	return y.Doc != nil && (root == nil || root.Kind == yamlfile.Null || root.Kind == yamlfile.Map)
}

// Items are the layer's patch entries.
func (l *Layer) Items() []*yamlfile.Node {
	if root := l.Root(); root != nil {
		return root.Items
	}
	return nil
}

// StrayItem is the first entry that is no mapping, or nil.
func (l *Layer) StrayItem() *yamlfile.Node {
	for _, item := range l.Items() {
		if !isObject(item) {
			return item
		}
	}
	return nil
}

// Sound reports whether the Harness accepts the file.
func (l *Layer) Sound() bool {
	if l.File.Missing() {
		return l.Kind == ProfileLayer || l.Kind == HomeLayer
	}
	return l.Root() != nil && l.Root().Kind == yamlfile.List && l.StrayItem() == nil
}

// Shipped reports whether the layer is part of the Harness.
func (l *Layer) Shipped() bool { return l.Bundle != nil && l.Bundle.Shipped }

// Editable reports whether the layer is one of the two that the Doctor may change.
func (l *Layer) Editable() bool { return l.Kind == ProfileLayer || l.Kind == HomeLayer }

// Owner names who wrote the layer: a bundle, or a file of the user's.
func (l *Layer) Owner() string {
	if l.Bundle != nil {
		return l.Bundle.Name
	}
	return l.File.Path
}

// isObject is JavaScript's view, in which an expression is an object too.
func isObject(n *yamlfile.Node) bool { return n.Kind == yamlfile.Map || n.Kind == yamlfile.Expr }
