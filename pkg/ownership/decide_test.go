package ownership

import (
	"iter"
	"testing"
)

// The states that an object passes through.
var (
	fresh       = State{}
	firstTry    = State{Reason: Creating}
	creator     = State{Reason: Created, Written: true}
	idleAdopter = State{Reason: Adopted}
	adopter     = State{Reason: Adopted, Written: true}
	configurer  = State{Reason: Configured, Written: true}
	recreating  = State{Reason: Creating, Before: Created, Written: true}
	readopting  = State{Reason: Creating, Before: Adopted}
	restored    = State{Before: Created, Written: true}
	stalled     = State{Reason: AlreadyExists}
	duplicate   = State{Reason: Duplicate}
)

type decisionCase struct {
	facts Facts
	want  State
}

// decisionCases are listed under the row that should decide them. One whose name starts with "before" fits a later row too.
var decisionCases = map[string]map[string]decisionCase{
	"rival": {
		"a new object":           {Facts{Rival: true}, duplicate},
		"an owner loses it all":  {Facts{Rival: true, State: creator}, duplicate},
		"before an accepted PUT": {Facts{Rival: true, State: firstTry, Puts: Accepted}, duplicate},
		"before consent":         {Facts{Rival: true, Sight: Found, Consent: true}, duplicate},
		"before no DELETE":       {Facts{Rival: true, Sight: Found, NoDelete: true}, duplicate},
	},
	"accepted": {
		"the first PUT":                 {Facts{Puts: Accepted, State: firstTry}, creator},
		"an adopter stays one":          {Facts{Puts: Accepted, State: idleAdopter}, adopter},
		"a configurer stays one":        {Facts{Puts: Accepted, State: State{Reason: Configured}}, configurer},
		"a creator makes it again":      {Facts{Puts: Accepted, State: recreating}, creator},
		"an adopter makes it again":     {Facts{Puts: Accepted, State: readopting}, adopter},
		"before the 404 that led to it": {Facts{Puts: Accepted, State: firstTry, Sight: Missing}, creator},
	},
	"not seen": {
		"an owner":                           {Facts{State: creator}, creator},
		"a creation":                         {Facts{State: recreating}, recreating},
		"a backup":                           {Facts{State: restored}, restored},
		"a PUT that the interception sent":   {Facts{Puts: Accepted}, fresh},
		"a PUT that it had no right to send": {Facts{Puts: Accepted, State: stalled}, stalled},
		"before consent":                     {Facts{State: stalled, Consent: true}, stalled},
		"before no DELETE":                   {Facts{NoDelete: true}, fresh},
	},
	"always there": {
		"it needs no consent":     {Facts{Sight: Found, NoDelete: true}, State{Reason: Configured}},
		"before consent":          {Facts{Sight: Found, NoDelete: true, Consent: true}, State{Reason: Configured}},
		"before a recovery":       {Facts{Sight: SoftDeleted, NoDelete: true, Consent: true}, State{Reason: Configured}},
		"before a 404":            {Facts{Sight: Missing, NoDelete: true}, State{Reason: Configured}},
		"before an earlier owner": {Facts{Sight: Found, NoDelete: true, State: creator}, configurer},
	},
	"recovering": {
		"with consent":          {Facts{Sight: SoftDeleted, State: firstTry, Consent: true}, readopting},
		"what was its own":      {Facts{Sight: SoftDeleted, State: recreating}, State{Reason: Creating, Before: Adopted, Written: true}},
		"before being an owner": {Facts{Sight: SoftDeleted, State: idleAdopter}, readopting},
	},
	"perhaps gone": {
		"before a creation": {Facts{Sight: Missing, State: stalled}, fresh},
	},
	"missing": {
		"a new object":                {Facts{Sight: Missing}, firstTry},
		"an adopter remembers that":   {Facts{Sight: Missing, State: idleAdopter}, readopting},
		"a creator remembers that":    {Facts{Sight: Missing, State: creator}, recreating},
		"a second 404":                {Facts{Sight: Missing, State: recreating}, recreating},
		"a backup":                    {Facts{Sight: Missing, State: restored}, recreating},
		"free, with consent":          {Facts{Sight: Missing, State: stalled, Consent: true}, firstTry},
		"the rival has gone":          {Facts{Sight: Missing, State: duplicate}, firstTry},
		"a type with no GET":          {Facts{Sight: NoGet}, firstTry},
		"before consent":              {Facts{Sight: Missing, Consent: true}, firstTry},
		"before coming with a parent": {Facts{Sight: Missing, ComesWithParent: true}, firstTry},
	},
	"owner": {
		"a creator":                   {Facts{Sight: Found, State: creator}, creator},
		"a configurer with consent":   {Facts{Sight: Found, State: configurer, Consent: true, ComesWithParent: true}, configurer},
		"consent has been withdrawn":  {Facts{Sight: Found, State: idleAdopter}, idleAdopter},
		"a type with no GET":          {Facts{Sight: NoGet, State: creator}, creator},
		"before consent":              {Facts{Sight: Found, State: creator, Consent: true}, creator},
		"before coming with a parent": {Facts{Sight: Found, State: creator, ComesWithParent: true}, creator},
	},
	"as it was": {
		"a backup":              {Facts{Sight: Found, State: restored, AsBaseline: true}, creator},
		"an adopter's backup":   {Facts{Sight: Found, State: State{Before: Adopted}, AsBaseline: true}, idleAdopter},
		"the 404 was stale":     {Facts{Sight: Found, State: recreating, AsBaseline: true}, creator},
		"before a PUT in doubt": {Facts{Sight: Found, State: recreating, AsBaseline: true, Puts: Unanswered}, creator},
		"before consent":        {Facts{Sight: Found, State: restored, AsBaseline: true, Consent: true}, creator},
	},
	"perhaps created": {
		"a PUT got no answer":           {Facts{Sight: Found, State: firstTry, Puts: Unanswered}, firstTry},
		"a refused PUT left it Failed":  {Facts{Sight: Found, State: firstTry, Failed: true}, firstTry},
		"no record, but as declared":    {Facts{Sight: Found, State: recreating, Puts: Forgotten, AsDeclared: true}, recreating},
		"before consent":                {Facts{Sight: Found, State: firstTry, Puts: Unanswered, Consent: true}, firstTry},
		"before coming with its parent": {Facts{Sight: Found, State: firstTry, Puts: Unanswered, ComesWithParent: true}, firstTry},
	},
	"comes with its parent": {
		"it needs no consent": {Facts{Sight: Found, ComesWithParent: true}, State{Reason: Configured}},
		"before consent":      {Facts{Sight: Found, ComesWithParent: true, Consent: true}, State{Reason: Configured}},
	},
	"consent": {
		"a new object":                 {Facts{Sight: Found, Consent: true}, idleAdopter},
		"no longer part of its parent": {Facts{Sight: Found, Consent: true, State: State{Reason: Configured, Written: true}}, adopter},
		"given later":                  {Facts{Sight: Found, Consent: true, State: stalled}, idleAdopter},
		"a backup that has drifted":    {Facts{Sight: Found, Consent: true, State: restored}, idleAdopter},
		"a successor of what it made":  {Facts{Sight: Found, Consent: true, State: recreating}, idleAdopter},
	},
	"someone else's": {
		"a new object":                     {Facts{Sight: Found}, stalled},
		"it shows the declared values":     {Facts{Sight: Found, AsDeclared: true}, stalled},
		"it was Failed before any 404":     {Facts{Sight: Found, Failed: true}, stalled},
		"the rival has gone, and left it":  {Facts{Sight: Found, State: duplicate}, stalled},
		"every PUT was refused":            {Facts{Sight: Found, State: firstTry, AsDeclared: true}, stalled},
		"a successor of what it made":      {Facts{Sight: Found, State: recreating, AsDeclared: true}, stalled},
		"no record, and not as declared":   {Facts{Sight: Found, State: firstTry, Puts: Forgotten}, stalled},
		"a backup that has drifted":        {Facts{Sight: Found, State: restored, AsDeclared: true}, stalled},
		"a backup of a PUT in doubt":       {Facts{Sight: Found, Puts: Unanswered, AsDeclared: true}, stalled},
		"a baseline that it never owned":   {Facts{Sight: Found, AsBaseline: true}, stalled},
		"soft-deleted":                     {Facts{Sight: SoftDeleted, State: firstTry}, stalled},
		"soft-deleted, under a fixed name": {Facts{Sight: SoftDeleted, State: firstTry, ComesWithParent: true}, stalled},
	},
}

func TestDecide(t *testing.T) {
	for _, row := range checks {
		if len(decisionCases[row.name]) == 0 {
			t.Errorf("the row %q has no case", row.name)
		}
	}
	for row, cases := range decisionCases {
		for name, c := range cases {
			if got := Decide(c.facts); got != c.want {
				t.Errorf("%s: %s: got %+v, want %+v", row, name, got, c.want)
			}
		}
	}
}

// everyFinding yields each combination of facts in which a GET has found the resource.
func everyFinding(state State) iter.Seq[Facts] {
	return func(yield func(Facts) bool) {
		for n := range 4 << 7 {
			bit := func(i int) bool { return n>>i&1 == 1 }
			if !yield(Facts{
				State: state, Sight: Found, Puts: Puts(n >> 7),
				Rival: bit(0), Consent: bit(1), NoDelete: bit(2), ComesWithParent: bit(3), Failed: bit(4), AsDeclared: bit(5), AsBaseline: bit(6),
			}) {
				return
			}
		}
	}
}

func TestNothingButConsentAdoptsWhatWasFound(t *testing.T) {
	for _, state := range []State{fresh, stalled, duplicate} {
		for facts := range everyFinding(state) {
			got := Decide(facts)
			allowed := got.Reason == Adopted && facts.Consent || got.Reason == Configured && (facts.NoDelete || facts.ComesWithParent)
			if got.MayWrite() && (!allowed || facts.Rival) {
				t.Fatalf("%+v gives %+v", facts, got)
			}
		}
	}
}

func TestRaisedBy(t *testing.T) {
	for name, c := range map[string]struct{ condition, record, want State }{
		"the record is lost":                  {creator, fresh, creator},
		"the status is lost":                  {fresh, creator, creator},
		"a crash after the PUT":               {firstTry, creator, creator},
		"a crash after the adoption":          {stalled, idleAdopter, idleAdopter},
		"a crash in a handover":               {duplicate, creator, creator},
		"a crash in a handover of a creation": {duplicate, firstTry, firstTry},
		"a crash after an adopter's PUT":      {idleAdopter, adopter, adopter},
		"an older record lowers nothing":      {creator, firstTry, creator},
		"the condition has the reason":        {adopter, creator, adopter},
		"a stall":                             {stalled, fresh, stalled},
		"a backup raises nothing":             {stalled, restored, State{Reason: AlreadyExists, Before: Created, Written: true}},
	} {
		if got := c.condition.RaisedBy(c.record); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestBackupOwnsNothingAndRemembersWhatItOwned(t *testing.T) {
	for state, before := range map[State]Reason{creator: Created, idleAdopter: Adopted, configurer: Configured, recreating: Created, readopting: "", firstTry: "", stalled: ""} {
		if got := state.Restored(); got.MayWrite() || got.Before != before {
			t.Errorf("%+v is restored as %+v", state, got)
		}
	}
}
