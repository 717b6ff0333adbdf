package ownership

import (
	"slices"
	"testing"
)

func TestOneOfTwoKeepsTheOtherOut(t *testing.T) {
	for name, c := range map[string]struct{ winner, loser *Object }{
		"an owner, a new object":                 {object("a/x", creator), object("a/y", fresh, older)},
		"an owner, one of another namespace":     {object("a/x", creator), object("b/y", stalled, older)},
		"one that has written, an older adopter": {object("a/x", adopter), object("b/y", idleAdopter, older)},
		"two that have written":                  {object("a/y", adopter, older), object("b/x", creator)},
		"two of the same age":                    {object("a/x", creator), object("a/y", creator)},
		"two adopters in a namespace":            {object("a/y", idleAdopter, older), object("a/x", idleAdopter)},
		"an adopter, a new object beside it":     {object("a/x", idleAdopter), object("a/y", fresh, older)},
		"a PUT in doubt, a new object":           {object("a/x", firstTry, midPut), object("a/y", fresh, older)},
		"an accepted PUT, an older one in doubt": {object("a/x", creator), object("b/y", firstTry, midPut, older)},
		"an owner whose resource is missing":     {object("a/x", recreating), object("b/y", fresh, older)},
		"a paused owner":                         {object("a/x", creator, onHold), object("b/y", fresh)},
		"an owner that is being deleted":         {object("a/x", creator, deleted), object("a/y", fresh)},
		"the heir, in the middle of a handover":  {object("a/new", creator), object("a/old", creator, older, deleted)},
		"no handover goes to another namespace":  {object("a/x", creator, older, deleted), object("b/y", creator)},
		"of two adopters, the one that stays":    {object("a/x", idleAdopter), object("b/y", idleAdopter, older, deleted)},
	} {
		if got := c.loser.Rival([]*Object{c.winner}); got != c.winner {
			t.Errorf("%s: %s is not kept out", name, c.loser)
		}
		if got := c.winner.Rival([]*Object{c.loser}); got != nil {
			t.Errorf("%s: %s is kept out", name, c.winner)
		}
	}
}

func TestNeitherKeepsTheOtherOut(t *testing.T) {
	for name, pair := range map[string][2]*Object{
		"two new objects":                      {object("a/x", fresh, older), object("a/y", fresh)},
		"a stall, and a former duplicate":      {object("a/x", stalled, older), object("a/y", duplicate)},
		"two resources":                        {object("a/x", creator, older), object("a/y", creator, of(database))},
		"an owner under skip":                  {object("a/x", creator, older, skips), object("a/y", fresh)},
		"a backup":                             {object("a/x", restored, older), object("a/y", fresh)},
		"a PUT in doubt, elsewhere":            {object("a/x", firstTry, older, midPut), object("b/y", fresh)},
		"an adopter's PUT in doubt, elsewhere": {object("a/x", idleAdopter, older, midPut), object("b/y", fresh)},
		"every PUT was refused":                {object("a/x", firstTry, older), object("b/y", fresh)},
		"a paused object, elsewhere":           {object("a/x", fresh, older, onHold), object("b/y", fresh)},
		"an adopter with no PUT, elsewhere":    {object("a/x", idleAdopter, older), object("b/y", fresh)},
		"two such adopters, in two namespaces": {object("a/x", idleAdopter, older), object("b/y", idleAdopter)},
		"a PUT in doubt, an adopter elsewhere": {object("a/x", firstTry, older, midPut), object("b/y", idleAdopter)},
	} {
		for i, o := range pair {
			if rival := o.Rival([]*Object{pair[1-i]}); rival != nil {
				t.Errorf("%s: %s keeps %s out", name, rival, o)
			}
		}
	}
}

func TestRivalIsTheStrongestInAnyOrder(t *testing.T) {
	others := []*Object{object("a/idle", idleAdopter, older, older), object("b/oldest", adopter, older), object("a/young", creator)}
	for range others {
		others = slices.Concat(others[1:], others[:1])
		if got := nameOf(object("a/new", fresh).Rival(others)); got != "b/oldest" {
			t.Errorf("among %s the rival is %q", others, got)
		}
	}
}
