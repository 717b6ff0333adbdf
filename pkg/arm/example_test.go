package arm_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"

	"github.com/putless/putless/pkg/arm"
)

func Example() {
	azure := http.NewServeMux()
	azure.Handle("PUT /", answer{status: 201, headers: headers{"Azure-AsyncOperation": "$ARM/operations/1", "Retry-After": "15"}})
	azure.Handle("GET /operations/1", answer{status: 200, body: `{"status": "Succeeded"}`})
	server := httptest.NewTLSServer(azure)
	defer server.Close()

	// For Azure itself, pass a credential from azidentity and arm.Options{}.
	client, err := arm.NewClient(credential, arm.Options{Endpoint: server.URL, Transport: server.Client()})
	if err != nil {
		panic(err)
	}
	id, err := arm.ParseID("/subscriptions/s/resourceGroups/shop/providers/Microsoft.Network/routeTables/main")
	if err != nil {
		panic(err)
	}

	ctx := context.Background()
	reply, err := client.Put(ctx, id, "2024-03-01", []byte(`{"location": "westeurope"}`), arm.Precondition{IfAbsent: true})
	if err != nil {
		panic(err)
	}
	fmt.Println("poll in", reply.RetryAfter)

	// A controller stores reply.Operation, requeues, and polls on its next pass.
	progress, err := client.Poll(ctx, reply.Operation)
	if err != nil {
		panic(err)
	}
	fmt.Println(id.Name(), progress.State)
	// Output:
	// poll in 15s
	// main Succeeded
}
