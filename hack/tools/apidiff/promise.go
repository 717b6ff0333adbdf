package main

import (
	"errors"
	"fmt"
	"go/types"
	"path"
	"slices"
	"strings"
)

// A promise is the part of a release's API that must keep working.
//
// Each line of promised.txt is a pattern, such as "pkg/arm.NewClient" or "pkg/reconciler.*". The names that match are
// promised, and so is every type of the module that they lead to, with its fields, methods and constants.
// A line such as "except pkg/arm.Client.*" leaves out methods, and so what only they lead to.
type promise struct {
	released api
	// exceptions says of each pattern whether it has matched a method.
	exceptions map[string]bool
	// names are written "pkg/arm.ID" and, for a method, "pkg/arm.ID.Name". A field goes with its type.
	names    map[string]bool
	problems []error
}

func newPromise(released api, list string) (*promise, error) {
	p := &promise{released: released, exceptions: map[string]bool{}, names: map[string]bool{}}
	var roots []string
	for line := range strings.Lines(list) {
		line, _, _ = strings.Cut(line, "#")
		line = strings.TrimSpace(line)
		if pattern, ok := strings.CutPrefix(line, "except "); ok {
			p.exceptions[pattern] = false
		} else if line != "" {
			roots = append(roots, line)
		}
	}
	if len(roots) == 0 {
		return nil, errors.New("nothing is promised")
	}
	for _, pattern := range roots {
		p.addRoots(pattern)
	}
	for pattern, matched := range p.exceptions {
		if !matched {
			p.problems = append(p.problems, fmt.Errorf("no method of a promised type matches %s", pattern))
		}
	}
	return p, errors.Join(p.problems...)
}

func (p *promise) addRoots(pattern string) {
	matched := false
	for _, pkg := range p.released {
		for _, object := range exported(pkg) {
			if ok, _ := path.Match(pattern, nameOf(object)); ok {
				matched = true
				p.add(object)
			}
		}
	}
	if !matched {
		p.problems = append(p.problems, fmt.Errorf("the release has no %s", pattern))
	}
}

func (p *promise) add(object types.Object) {
	if p.names[nameOf(object)] {
		return
	}
	p.names[nameOf(object)] = true
	p.follow(object.Type())
	named, ok := object.Type().(*types.Named)
	if !ok || named.Obj() != object {
		return
	}
	p.follow(named.Underlying())
	for method := range named.Methods() {
		if name := nameOf(object) + "." + method.Name(); method.Exported() && !p.excepts(name) {
			p.names[name] = true
			p.follow(method.Type())
		}
	}
	for _, other := range exported(object.Pkg()) {
		if _, constant := other.(*types.Const); constant && other.Type() == named {
			p.add(other)
		}
	}
}

func (p *promise) excepts(method string) bool {
	for pattern := range p.exceptions {
		if ok, _ := path.Match(pattern, method); ok {
			p.exceptions[pattern] = true
			return true
		}
	}
	return false
}

// follow adds the module's types that a user of t can reach.
func (p *promise) follow(t types.Type) {
	switch t := types.Unalias(t).(type) {
	case *types.Named:
		for argument := range t.TypeArgs().Types() {
			p.follow(argument)
		}
		p.addType(t.Obj())
	case *types.Signature:
		for _, v := range slices.AppendSeq(slices.Collect(t.Params().Variables()), t.Results().Variables()) {
			p.follow(v.Type())
		}
	case *types.Struct:
		for field := range t.Fields() {
			if field.Exported() || field.Embedded() {
				p.follow(field.Type())
			}
		}
	case *types.Interface:
		for method := range t.Methods() {
			p.follow(method.Type())
		}
	case *types.Map:
		p.follow(t.Key())
		p.follow(t.Elem())
	case interface{ Elem() types.Type }:
		p.follow(t.Elem())
	}
}

// addType looks a type up in its own package, because the export data of another package lacks its constants.
func (p *promise) addType(name *types.TypeName) {
	if name.Pkg() == nil || !strings.HasPrefix(name.Pkg().Path(), module) {
		return
	}
	if pkg := p.released[folderOf(name.Pkg())]; pkg != nil {
		p.add(pkg.Scope().Lookup(name.Name()))
	} else {
		p.problems = append(p.problems, fmt.Errorf("a promised name leads to %s, which is private", nameOf(name)))
	}
}

func nameOf(object types.Object) string { return folderOf(object.Pkg()) + "." + object.Name() }

func exported(pkg *types.Package) (objects []types.Object) {
	for _, name := range pkg.Scope().Names() {
		if object := pkg.Scope().Lookup(name); object.Exported() {
			objects = append(objects, object)
		}
	}
	return objects
}
