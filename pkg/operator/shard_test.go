package operator

import "testing"

func TestSpellingsOfASelectorShareALease(t *testing.T) {
	groups := [][]string{
		{"", " "},
		{"shard=a", "shard == a", "shard in (a)", "shard=a,shard=a"},
		{"shard!=a", "shard notin (a)"},
		{"shard in (a,b),tier", "tier, shard in (b, a)"},
		{"shard=b"}, {"shard="}, {"shard"}, {"!shard"},
	}
	groupOf := map[string]int{}
	for i, spellings := range groups {
		for _, text := range spellings {
			selector, err := parseShard(text)
			must(t, err)
			groupOf[leaseName(selector)] = i
		}
		if len(groupOf) != i+1 {
			t.Fatalf("%q do not have one lease of their own: %v", spellings, groupOf)
		}
	}
	if i, ok := groupOf["putless-operator"]; !ok || i != 0 {
		t.Errorf("without a selector the lease must keep its name: %v", groupOf)
	}
	_, err := parseShard("shard in a")
	wantError(t, err, "--shard-selector must be a label selector")
}
