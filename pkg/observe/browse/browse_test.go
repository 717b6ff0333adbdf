package browse_test

import (
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/putless/putless/pkg/arm"
	"github.com/putless/putless/pkg/armtest"
	"github.com/putless/putless/pkg/observe/browse"
)

const thing = "/subscriptions/" + armtest.Subscription + "/resourceGroups/g/providers/Test.A/things/t"

// pages answers by the query's page.
type pages map[string]string

func (p pages) Do(r *http.Request) (*http.Response, error) {
	body := io.NopCloser(strings.NewReader(p[r.URL.Query().Get("page")]))
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: body, Request: r}, nil
}

func TestListGoesThroughEmptyPagesAndEnds(t *testing.T) {
	id, _ := arm.ParseID(thing)
	for last, complete := range map[string]bool{`{"value":[]}`: true, `[]`: true, `{"value":[],"nextLink":"/list?page=2"}`: false, `<html>`: false} {
		azure, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: "https://127.0.0.1", Transport: pages{
			"": `{"value":[],"nextLink":"/list?page=2"}`, "2": `{"value":[{"id":"x"}],"nextLink":"/list?page=3"}`, "3": last,
		}})
		if err != nil {
			t.Fatal(err)
		}
		if all, err := (browse.Reader{Azure: azure}).List(t.Context(), id, "parts", "2024-01-01"); !slices.Equal(all.IDs, []string{"x"}) || (err == nil) != complete {
			t.Errorf("with the last page %s: got %q, %v", last, all.IDs, err)
		}
	}
}

func TestAListMayBeABareArray(t *testing.T) {
	id, _ := arm.ParseID(thing)
	azure, err := arm.NewClient(armtest.Credential{}, arm.Options{Endpoint: "https://127.0.0.1", Transport: pages{"": ` [{"id":"x"},{"id":"y"}]`}})
	if err != nil {
		t.Fatal(err)
	}
	if all, err := (browse.Reader{Azure: azure}).List(t.Context(), id, "parts", "2024-01-01"); err != nil || !slices.Equal(all.IDs, []string{"x", "y"}) {
		t.Errorf("got %q, %v", all.IDs, err)
	}
}
