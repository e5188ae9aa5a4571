package finding

import "slices"

// Rewritten passes every path and every argument of the finding's sentences through replace.
func (f Finding) Rewritten(replace func(string) string) Finding {
	f.Title, f.Message, f.Evidence = f.Title.Rewritten(replace), f.Message.Rewritten(replace), replace(f.Evidence)
	f.File, f.Package = replace(f.File), replace(f.Package)
	f.Names, f.Related, f.Next = slices.Clone(f.Names), slices.Clone(f.Related), slices.Clone(f.Next)
	for i, name := range f.Names {
		f.Names[i] = replace(name)
	}
	for i, place := range f.Related {
		f.Related[i].File = replace(place.File)
	}
	for i, step := range f.Next {
		f.Next[i] = Step{step.Why.Rewritten(replace), replace(step.Command)}
	}
	return f
}

// Rewritten passes the arguments through replace, and keeps the format.
func (t Text) Rewritten(replace func(string) string) Text {
	t.args = slices.Clone(t.args)
	for i, arg := range t.args {
		switch arg := arg.(type) {
		case string:
			t.args[i] = replace(arg)
		case Text:
			t.args[i] = arg.Rewritten(replace)
		}
	}
	return t
}
