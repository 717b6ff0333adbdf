package armtest_test

import (
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/azidentity"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/storage/armstorage"

	"github.com/putless/putless/pkg/armtest"
)

var quick = armtest.Options{OperationTime: 20 * time.Millisecond, RetryAfter: -1, PageSize: 2}

func await[T any](t *testing.T, poller *runtime.Poller[T]) (T, error) {
	return poller.PollUntilDone(t.Context(), &runtime.PollUntilDoneOptions{Frequency: 5 * time.Millisecond})
}

func errorCode(err error) string {
	if refused, ok := errors.AsType[*azcore.ResponseError](err); ok {
		return refused.ErrorCode
	}
	return fmt.Sprint(err)
}

func TestStorageSDK(t *testing.T) {
	ctx, server := t.Context(), armtest.Start(t, quick)
	must(t, server.Put(group, located))
	accounts, err := armstorage.NewAccountsClient(armtest.Subscription, armtest.Credential{}, server.ClientOptions())
	must(t, err)

	release := server.Hold(group + "/providers/Microsoft.Storage/storageAccounts/data")
	poller, err := accounts.BeginCreate(ctx, "RG", "data", armstorage.AccountCreateParameters{
		Location: new("West US 2"), Kind: new(armstorage.KindStorageV2), SKU: &armstorage.SKU{Name: new(armstorage.SKUNameStandardLRS)},
	}, nil)
	must(t, err)
	_, err = accounts.ListKeys(ctx, "RG", "data", nil)
	equal(t, errorCode(err), "StorageAccountIsNotProvisioned")
	token, err := poller.ResumeToken()
	must(t, err)
	release()
	poller, err = accounts.BeginCreate(ctx, "RG", "data", armstorage.AccountCreateParameters{}, &armstorage.AccountsClientBeginCreateOptions{ResumeToken: token})
	must(t, err)
	created, err := await(t, poller)
	must(t, err)
	equal(t, *created.Properties.PrimaryEndpoints.Blob, "https://data.blob.core.windows.net/")

	updated, err := accounts.Update(ctx, "RG", "data", armstorage.AccountUpdateParameters{Tags: map[string]*string{"a": new("b")}}, nil)
	must(t, err)
	equal(t, *updated.Tags["a"]+" "+string(*updated.SKU.Name), "b Standard_LRS")

	keys, err := accounts.ListKeys(ctx, "RG", "data", nil)
	must(t, err)
	rotated, err := accounts.RegenerateKey(ctx, "RG", "data", armstorage.AccountRegenerateKeyParameters{KeyName: new("key1")}, nil)
	must(t, err)
	differ(t, *keys.Keys[0].Value, *rotated.Keys[0].Value)

	page, err := accounts.NewListPager(nil).NextPage(ctx)
	must(t, err)
	equal(t, len(page.Value), 1)
	_, err = accounts.Delete(ctx, "RG", "data", nil)
	must(t, err)
	_, err = accounts.GetProperties(ctx, "RG", "data", nil)
	equal(t, errorCode(err), "ResourceNotFound")
}

func TestResourcesSDK(t *testing.T) {
	ctx, server := t.Context(), armtest.Start(t, quick)
	clients, err := armresources.NewClientFactory(armtest.Subscription, armtest.Credential{}, server.ClientOptions())
	must(t, err)
	groups, resources := clients.NewResourceGroupsClient(), clients.NewClient()
	_, err = groups.CreateOrUpdate(ctx, "RG", armresources.ResourceGroup{Location: new("westus2")}, nil)
	must(t, err)
	create := func(id string) error {
		poller, err := resources.BeginCreateOrUpdateByID(ctx, id, "2024-01-01", armresources.GenericResource{Location: new("westus2")}, nil)
		if err == nil {
			_, err = await(t, poller)
		}
		return err
	}

	types := []string{
		"Microsoft.Network/virtualNetworks", "Microsoft.Network/loadBalancers", "Microsoft.Network/dnszones",
		"Microsoft.Cache/redis", "Microsoft.DBforPostgreSQL/flexibleServers", "Microsoft.Storage/storageAccounts",
		"Microsoft.ContainerService/managedClusters",
	}
	var creations sync.WaitGroup
	for _, resourceType := range types {
		creations.Go(func() {
			id := group + "/providers/" + resourceType + "/x"
			if err := errors.Join(create(id), create(id)); err != nil {
				t.Errorf("%s: %v", resourceType, err)
			}
		})
	}
	creations.Wait()

	listed := map[string]bool{}
	for pager := resources.NewListByResourceGroupPager("RG", nil); pager.More(); {
		page, err := pager.NextPage(ctx)
		must(t, err)
		for _, resource := range page.Value {
			listed[*resource.ID] = true
			equal(t, resource.Properties, nil)
		}
	}
	equal(t, len(listed), len(types))

	server.Inject(armtest.Fault{FailOperation: true, Code: "Boom"})
	equal(t, errorCode(create(vnet)), "Boom")

	deletion, err := groups.BeginDelete(ctx, "RG", nil)
	must(t, err)
	_, err = await(t, deletion)
	must(t, err)
	existence, err := groups.CheckExistence(ctx, "RG", nil)
	must(t, err)
	equal(t, existence.Success, false)
	equal(t, len(server.IDs()), 0)
}

func TestSDKRetriesDroppedConnection(t *testing.T) {
	for _, server := range []*armtest.Server{armtest.New(quick), armtest.Start(t, quick)} {
		options := server.ClientOptions()
		options.Retry.RetryDelay = time.Millisecond
		groups, err := armresources.NewResourceGroupsClient(armtest.Subscription, armtest.Credential{}, options)
		must(t, err)
		server.Inject(armtest.Fault{Disconnect: true, Applied: true})
		_, err = groups.CreateOrUpdate(t.Context(), "RG", armresources.ResourceGroup{Location: new("westus2")}, nil)
		must(t, err)
		equal(t, server.Counts(), armtest.Counts{Puts: 2})
	}
}

func TestSDKRegistersProvider(t *testing.T) {
	server := armtest.New(armtest.Options{OperationTime: -1})
	must(t, server.Put(group, located))
	server.Unregister("Example.Things")
	resources, err := armresources.NewClient(armtest.Subscription, armtest.Credential{}, server.ClientOptions())
	must(t, err)
	_, err = resources.BeginCreateOrUpdateByID(t.Context(), widget, "2024-01-01", armresources.GenericResource{}, nil)
	must(t, err)
	equal(t, server.Counts(), armtest.Counts{Puts: 2, Posts: 1, Gets: 1})
}

func TestEnvironmentGivesAzidentityAToken(t *testing.T) {
	server := armtest.Start(t, quick)
	variables, err := server.Environment(filepath.Join(t.TempDir(), "ca.pem"))
	must(t, err)
	set := map[string]string{}
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
		set[name] = value
	}
	// Without both, azidentity would call the cloud's metadata address.
	if !strings.HasPrefix(set["IDENTITY_ENDPOINT"], server.URL()) || set["IDENTITY_HEADER"] == "" {
		t.Fatalf("the variables do not name the token endpoint: %v", set)
	}
	credential, err := azidentity.NewDefaultAzureCredential(&azidentity.DefaultAzureCredentialOptions{
		ClientOptions: azcore.ClientOptions{Transport: server.Client()},
	})
	must(t, err)
	groups, err := armresources.NewResourceGroupsClient(set["AZURE_SUBSCRIPTION_ID"], credential, server.ClientOptions())
	must(t, err)
	_, err = groups.CreateOrUpdate(t.Context(), "RG", armresources.ResourceGroup{Location: new("westus2")}, nil)
	must(t, err)
	equal(t, server.Exists(group), true)

	w := &world{Server: server, t: t}
	w.get(set["IDENTITY_ENDPOINT"] + "?resource=x").want(401)
}
