package contents_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"
	"github.com/google/go-cmp/cmp"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/observe/contents"
	"github.com/putless/putless/pkg/rules"
)

const (
	subscription = "/subscriptions/" + armtest.Subscription
	group        = subscription + "/resourceGroups/RG"
	providers    = group + "/providers/"
	disks        = providers + "Microsoft.Compute/disks/"
	machines     = providers + "Microsoft.Compute/virtualMachines/"
	widgets      = providers + "Example.Things/widgets/"
)

// scene is a group whose list has two entries to a page, and goes on showing what is deleted.
type scene struct {
	*armtest.Server
	t       *testing.T
	catalog *rules.Catalog
}

func newScene(t *testing.T) *scene {
	s := &scene{Server: armtest.New(armtest.Options{PageSize: 2}), t: t, catalog: rules.Builtin()}
	s.SetGroupListLag(armtest.GroupListLag{Deletions: time.Hour})
	s.put(group)
	return s
}

func (s *scene) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *scene) put(ids ...string) {
	for _, id := range ids {
		s.must(s.Put(id, `{"location":"westus2"}`))
	}
}

func (s *scene) putManaged(id, manager string) {
	s.must(s.Put(id, fmt.Sprintf(`{"location":"westus2","managedBy":%q}`, manager)))
}

func (s *scene) putAndDelete(id string) {
	s.put(id)
	s.must(s.Delete(id))
}

func (s *scene) failList(fault armtest.Fault) {
	fault.ListOf, fault.Count = armtest.GroupResources, armtest.Forever
	s.Inject(fault)
}

// strangers accounts for each resource whose name starts with "ours".
func (s *scene) strangers(ctx context.Context, scope string) ([]string, error) {
	client, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: s.URL(), Transport: s.Server})
	s.must(err)
	id, err := arm.ParseID(scope)
	s.must(err)
	return contents.Strangers(ctx, client, s.catalog, id, func(id arm.ID) bool { return strings.Contains(id.Key(), "/ours") })
}

func TestStrangers(t *testing.T) {
	for name, test := range map[string]struct {
		prepare func(*scene)
		// want holds the last segment of each ID.
		want []string
		gets int
	}{
		"an empty group":       {prepare: func(*scene) {}},
		"a group that is gone": {prepare: func(s *scene) { s.put(disks + "a"); s.must(s.Delete(group)) }},
		"all accounted for":    {prepare: func(s *scene) { s.put(disks+"ours1", disks+"ours2", machines+"ours") }},
		"strangers on several pages": {want: []string{"a", "b", "c"}, gets: 3, prepare: func(s *scene) {
			s.put(disks+"c", disks+"ours", disks+"b", disks+"a")
		}},

		"deleted, and still listed":          {gets: 1, prepare: func(s *scene) { s.putAndDelete(disks + "a") }},
		"deleted, with no known api-version": {want: []string{"a"}, prepare: func(s *scene) { s.putAndDelete(widgets + "a") }},
		"a gateway's 404": {want: []string{"a"}, gets: 1, prepare: func(s *scene) {
			s.putAndDelete(disks + "a")
			s.Inject(armtest.Fault{ID: disks + "a", Status: 404, Shape: armtest.HTMLError})
		}},
		"a 404 about the api-version": {want: []string{"a"}, gets: 1, prepare: func(s *scene) {
			s.putAndDelete(disks + "a")
			s.Inject(armtest.Fault{ID: disks + "a", Status: 404, Code: "InvalidApiVersionParameter"})
		}},
		"a GET that is forbidden": {want: []string{"a"}, gets: 1, prepare: func(s *scene) {
			s.putAndDelete(disks + "a")
			s.Inject(armtest.Fault{ID: disks + "a", Status: 403, Code: "AuthorizationFailed"})
		}},
		"IDs that do not parse, are missing or lie elsewhere": {want: []string{"(a resource with no ID)", "ours", "nonsense"}, prepare: func(s *scene) {
			s.failList(armtest.Fault{Status: 200, Body: `{"value":[{"id":"nonsense"},{},{"id":"` + group + `2/providers/Microsoft.Compute/disks/ours"}]}`})
		}},

		"what Application Insights leaves": {gets: 1, prepare: func(s *scene) { s.putAndDelete(providers + "Microsoft.Insights/components/app") }},
		"what Managed Prometheus leaves": {prepare: func(s *scene) {
			s.put(providers+"Microsoft.AlertsManagement/prometheusRuleGroups/NodeRecordingRulesRuleGroup-Win-aks",
				providers+"Microsoft.AlertsManagement/prometheusRuleGroups/UXRecordingRulesRuleGroup - aks",
				providers+"Microsoft.Insights/dataCollectionRules/MSProm-westus2-aks",
				providers+"Microsoft.Insights/dataCollectionEndpoints/msprom-westus2-aks")
		}},
		"a leftover's type or name alone": {want: []string{"alerts", "MSProm-a", "on call"}, gets: 3, prepare: func(s *scene) {
			s.put(providers+"Microsoft.AlertsManagement/prometheusRuleGroups/alerts", providers+"Microsoft.Insights/actionGroups/on call", disks+"MSProm-a")
		}},
		"a leftover in a user's rule file": {want: []string{"data"}, gets: 1, prepare: func(s *scene) {
			dir := s.t.TempDir()
			s.must(os.WriteFile(filepath.Join(dir, "a.yaml"), []byte("type: Microsoft.Compute/disks\nleftovers: scratch-*"), 0o600))
			var err error
			s.catalog, err = rules.Load(dir)
			s.must(err)
			s.put(disks+"scratch-1", disks+"data")
		}},

		"managed by one of ours": {prepare: func(s *scene) { s.put(machines + "ours"); s.putManaged(disks+"a", strings.ToUpper(machines)+"ours") }},
		"managed by one of ours, through another": {gets: 1, prepare: func(s *scene) {
			s.putManaged(disks+"a", machines+"b")
			s.putManaged(machines+"b", machines+"ours")
		}},
		"managed by one that is gone": {gets: 2, prepare: func(s *scene) { s.putManaged(disks+"a", machines+"b") }},
		"managed by a stranger": {want: []string{"a", "b"}, gets: 2, prepare: func(s *scene) {
			s.put(machines + "b")
			s.putManaged(disks+"a", machines+"b")
		}},
		"managed by a stranger that is not listed yet": {want: []string{"a"}, gets: 2, prepare: func(s *scene) {
			s.putManaged(disks+"a", machines+"b")
			s.SetGroupListLag(armtest.GroupListLag{Creations: time.Hour})
			s.put(machines + "b")
		}},
		"listed as managed, and no longer so": {want: []string{"a"}, gets: 1, prepare: func(s *scene) {
			s.put(disks + "a")
			s.failList(armtest.Fault{Status: 200, Body: `{"value":[{"id":"` + disks + `a","managedBy":"` + machines + `gone"}]}`})
		}},
		"managed from outside, or by no resource": {want: []string{"a", "b", "c"}, gets: 3, prepare: func(s *scene) {
			s.putManaged(disks+"a", group+"2/providers/Microsoft.Compute/virtualMachines/ours")
			s.putManaged(disks+"b", group)
			s.putManaged(disks+"c", "terraform")
		}},
		"managed by itself, or by each other": {want: []string{"a", "b", "c"}, gets: 3, prepare: func(s *scene) {
			s.putManaged(disks+"a", disks+"a")
			s.putManaged(disks+"b", disks+"c")
			s.putManaged(disks+"c", disks+"b")
		}},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			test.prepare(s)
			ids, err := s.strangers(t.Context(), strings.ToLower(group))
			s.must(err)
			var got []string
			for _, id := range ids {
				got = append(got, path.Base(id))
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if counts := s.Counts(); counts.Gets != test.gets || counts.Total() != counts.Gets+counts.Lists {
				t.Errorf("sent %+v, want %d GETs and the list", counts, test.gets)
			}
		})
	}
}

func TestAGroupThatCannotBeListedIsNotEmpty(t *testing.T) {
	for name, test := range map[string]struct {
		fault armtest.Fault
		want  string
	}{
		"forbidden":                  {armtest.Fault{Status: 403, Code: "AuthorizationFailed"}, "AuthorizationFailed"},
		"a dropped connection":       {armtest.Fault{Disconnect: true}, "dropped"},
		"a later page fails":         {armtest.Fault{Page: 2, Status: 500, Code: "Broken"}, "Broken"},
		"a later page is not found":  {armtest.Fault{Page: 2, Status: 404, Code: "ResourceGroupNotFound"}, "ResourceGroupNotFound"},
		"the wrong tenant":           {armtest.Fault{Status: 404, Code: "SubscriptionNotFound"}, "SubscriptionNotFound"},
		"a 404 about something else": {armtest.Fault{Status: 404, Code: "NotFound"}, "NotFound"},
		"a gateway's 404":            {armtest.Fault{Status: 404, Shape: armtest.HTMLError}, "did not come from ARM"},
		"a gateway's 200":            {armtest.Fault{Status: 200, Body: `{"message":"ok"}`}, "not a list"},
		"a loop":                     {armtest.Fault{Status: 200, Body: `{"value":[],"nextLink":"` + group + `/resources?api-version=2021-04-01"}`}, "does not end"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.put(disks+"ours1", disks+"ours2", disks+"ours3")
			s.failList(test.fault)
			if got, err := s.strangers(t.Context(), group); err == nil || !strings.Contains(err.Error(), test.want) {
				t.Errorf("got %q and %v, want an error with %q", got, err, test.want)
			}
		})
	}
}

func TestOnlyGroupsAreListed(t *testing.T) {
	s := newScene(t)
	for _, id := range []string{subscription, disks + "a"} {
		if _, err := s.strangers(t.Context(), id); err == nil || s.Counts().Total() > 0 {
			t.Errorf("%s: got %v after %+v, want an error and no request", id, err, s.Counts())
		}
	}
}

func TestAnInterruptedSearchIsAnError(t *testing.T) {
	s := newScene(t)
	s.put(disks+"a", disks+"b")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	s.Inject(armtest.Fault{ID: disks + "a", After: cancel})
	if got, err := s.strangers(ctx, group); !errors.Is(err, context.Canceled) {
		t.Errorf("got %q and %v", got, err)
	}
}

func TestTheWorkIsBounded(t *testing.T) {
	const total = 2000
	for name, test := range map[string]struct {
		deleted, throttled bool
		gets, strangers    int
	}{
		"all there":          {gets: 20, strangers: total},
		"all deleted":        {deleted: true, gets: 200, strangers: total - 200},
		"every GET is a 429": {throttled: true, gets: 20, strangers: total},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t)
			s.Define(armtest.GroupResources, func(b *armtest.Behavior) { b.List.PageSizes = []int{1000} })
			for i := range total {
				if s.put(fmt.Sprint(disks, i)); test.deleted {
					s.must(s.Delete(fmt.Sprint(disks, i)))
				}
			}
			if test.throttled {
				s.Inject(armtest.Fault{ID: disks + "*", Status: 429, Count: armtest.Forever})
			}
			got, err := s.strangers(t.Context(), group)
			if err != nil || len(got) != test.strangers || !slices.IsSorted(got) || s.Counts().Gets != test.gets {
				t.Errorf("got %d strangers and %v after %+v, want %d in order after %d GETs", len(got), err, s.Counts(), test.strangers, test.gets)
			}
		})
	}
}

func TestTheSDKListsTheSame(t *testing.T) {
	s := newScene(t)
	s.put(machines+"m", disks+"a", disks+"b")
	s.putManaged(disks+"c", machines+"m")
	sdk, err := armresources.NewClient(armtest.Subscription, armtest.Credential{}, s.ClientOptions())
	s.must(err)
	var ids, described []string
	for pager := sdk.NewListByResourceGroupPager("RG", nil); pager.More(); {
		page, err := pager.NextPage(t.Context())
		s.must(err)
		for _, r := range page.Value {
			if ids = append(ids, *r.ID); r.ManagedBy != nil {
				described = append(described, *r.Name, *r.Type, *r.Location, *r.ManagedBy)
			}
		}
	}
	if diff := cmp.Diff([]string{"c", "Microsoft.Compute/disks", "westus2", machines + "m"}, described); diff != "" {
		t.Errorf("the managed disk (-want +got):\n%s", diff)
	}
	got, err := s.strangers(t.Context(), group)
	s.must(err)
	if slices.Sort(ids); len(ids) != 4 || !slices.Equal(got, ids) {
		t.Errorf("the strangers are %q, and the SDK lists %q", got, ids)
	}
}
