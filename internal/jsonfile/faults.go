package jsonfile

// fault is one way for a file to be invalid. One without a fix cannot be mended.
type fault struct{ reason, fix string }

var (
	byteOrderMark   = fault{"the file starts with a byte order mark", "removed the byte order mark"}
	savedAsGBK      = fault{"the file is saved as GBK", "converted the file from GBK to UTF-8"}
	savedAsUTF16    = fault{"the file is saved as UTF-16", "converted the file from UTF-16 to UTF-8"}
	zeroPadding     = fault{"the file is padded with zero bytes", "removed the zero bytes"}
	markdownFence   = fault{"the file holds a Markdown code fence", "removed the Markdown code fence"}
	comment         = fault{"JSON allows no comments", "removed the comments"}
	oddSpace        = fault{"a space is not an ordinary space", "replaced unusual spaces"}
	fullWidth       = fault{"a comma or colon is full-width", "replaced full-width commas and colons"}
	trailingComma   = fault{"a comma follows the last entry", "removed a comma after the last entry"}
	surplusComma    = fault{"there is one comma too many", "removed a surplus comma"}
	missingComma    = fault{"a comma is missing before this entry", "added a missing comma"}
	wrongQuotes     = fault{"JSON needs straight double quotes", "replaced single or curly quotes"}
	unquotedKey     = fault{"a key has no quotes", "put quotes around a key"}
	loneBackslash   = fault{"a backslash is not doubled", "doubled the backslashes in a string"}
	surplusBrace    = fault{"there is one closing brace too many", "removed a surplus closing brace"}
	missingBrace    = fault{"the file ends too early", "added the final closing brace"}
	cutOff          = fault{reason: missingBrace.reason}
	unclearEscape   = fault{reason: loneBackslash.reason}
	empty           = fault{reason: "the file is empty"}
	unclosedString  = fault{reason: "a string is not closed on its line"}
	controlInString = fault{reason: "a string holds a tab or another control character"}
	missingColon    = fault{reason: "a colon is missing after the key"}
	wrongBracket    = fault{reason: "the closing bracket does not match the opening one"}
	badValue        = fault{reason: "a value is missing or has no quotes"}
	trailingText    = fault{reason: "more text follows the end of the document"}
	mergeConflict   = fault{reason: "the file holds an unresolved merge conflict"}
	unexpected      = fault{reason: "this character does not belong here"}
)
