package reconciler

import (
	"fmt"
	"reflect"
	"strings"

	"sigs.k8s.io/controller-runtime/pkg/client"
)

// checkMethods refuses an adapter that has the method of an optional interface, and still does not implement that.
// The reconciler would never call it, and so might write with the wrong credential.
func checkMethods[T client.Object](adapter Adapter[T]) error {
	given := reflect.TypeOf(adapter)
	withPointer := given
	if given.Kind() != reflect.Pointer {
		withPointer = reflect.PointerTo(given)
	}
	// The names are literals, since any other would make the linker keep every method of the program.
	has := func(_ reflect.Method, found bool) bool { return found }
	for _, optional := range []struct {
		reflect.Type
		named bool
	}{
		{reflect.TypeFor[Connector[T]](), has(withPointer.MethodByName("Connect"))},
		{reflect.TypeFor[Preparer[T]](), has(withPointer.MethodByName("Prepare"))},
		{reflect.TypeFor[Voucher[T]](), has(withPointer.MethodByName("Vouch"))},
		{reflect.TypeFor[Bequeather[T]](), has(withPointer.MethodByName("Bequeath"))},
		{reflect.TypeFor[RuleSource[T]](), has(withPointer.MethodByName("Rules"))},
		{reflect.TypeFor[Reporter[T]](), has(withPointer.MethodByName("Report"))},
		{reflect.TypeFor[Exporter[T]](), has(withPointer.MethodByName("Export"))},
		{reflect.TypeFor[Identifier[T]](), has(withPointer.MethodByName("Identify"))},
		{reflect.TypeFor[Matcher[T]](), has(withPointer.MethodByName("MayName"))},
		{reflect.TypeFor[Forgetter](), has(withPointer.MethodByName("Forget"))},
	} {
		switch name, _, _ := strings.Cut(optional.Name(), "["); {
		case !optional.named, given.Implements(optional.Type):
		case withPointer.Implements(optional.Type):
			return fmt.Errorf("only a pointer to %s implements %s, so that method would never be called: pass the adapter as a pointer", given, name)
		default:
			return fmt.Errorf("%s has the method of %s with another signature, so it would never be called: correct the signature, or rename the method", given, name)
		}
	}
	return nil
}
