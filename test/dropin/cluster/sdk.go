package cluster

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/Azure/azure-sdk-for-go/sdk/azcore"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/arm"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/policy"
	"github.com/Azure/azure-sdk-for-go/sdk/azcore/runtime"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/network/armnetwork/v8"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/resources/armresources/v3"
	"github.com/Azure/azure-sdk-for-go/sdk/resourcemanager/storage/armstorage"
)

// SDK writes a cluster's resources through the typed clients, as the operator does without a Syncer.
type SDK struct {
	Credential azcore.TokenCredential
	Options    *arm.ClientOptions
}

var everySecond = &runtime.PollUntilDoneOptions{Frequency: time.Second}

// PutAll sends a PUT for each resource, and waits for it.
func (s SDK) PutAll(ctx context.Context, c *Cluster) error {
	groups, groupsErr := armresources.NewResourceGroupsClient(c.Spec.Subscription, s.Credential, s.Options)
	network, networkErr := armnetwork.NewClientFactory(c.Spec.Subscription, s.Credential, s.Options)
	accounts, accountsErr := armstorage.NewAccountsClient(c.Spec.Subscription, s.Credential, s.Options)
	if err := errors.Join(groupsErr, networkErr, accountsErr); err != nil {
		return err
	}
	if _, err := groups.CreateOrUpdate(ctx, c.Name, c.Group(), nil); err != nil {
		return err
	}
	if err := putNetwork(ctx, network.NewVirtualNetworksClient(), c); err != nil {
		return err
	}
	if err := putSecurityGroup(ctx, network.NewSecurityGroupsClient(), c); err != nil {
		return err
	}
	poller, err := accounts.BeginCreate(ctx, c.Name, c.Name, c.Account(), nil)
	if err != nil {
		return err
	}
	created, err := poller.PollUntilDone(ctx, everySecond)
	if err == nil {
		c.Status.BlobEndpoint = *created.Properties.PrimaryEndpoints.Blob
	}
	return err
}

func putNetwork(ctx context.Context, networks *armnetwork.VirtualNetworksClient, c *Cluster) error {
	live, err := networks.Get(ctx, c.Name, c.Name, nil)
	if err := errors.Join(unlessMissing(err), c.EditNetwork(&live.VirtualNetwork)); err != nil {
		return err
	}
	poller, err := networks.BeginCreateOrUpdate(ctx, c.Name, c.Name, live.VirtualNetwork, nil)
	return await(ctx, poller, err)
}

func putSecurityGroup(ctx context.Context, groups *armnetwork.SecurityGroupsClient, c *Cluster) error {
	live, err := groups.Get(ctx, c.Name, c.Name, nil)
	if err := errors.Join(unlessMissing(err), c.EditSecurityGroup(&live.SecurityGroup)); err != nil {
		return err
	}
	conditional := ctx
	if live.Etag != nil {
		conditional = policy.WithHTTPHeader(ctx, http.Header{"If-Match": {*live.Etag}})
	}
	poller, err := groups.BeginCreateOrUpdate(conditional, c.Name, c.Name, live.SecurityGroup, nil)
	return await(ctx, poller, err)
}

// DeleteAll deletes the resource group, and so all that it holds.
func (s SDK) DeleteAll(ctx context.Context, c *Cluster) error {
	groups, err := armresources.NewResourceGroupsClient(c.Spec.Subscription, s.Credential, s.Options)
	if err != nil {
		return err
	}
	poller, err := groups.BeginDelete(ctx, c.Name, nil)
	return unlessMissing(await(ctx, poller, err))
}

func await[T any](ctx context.Context, poller *runtime.Poller[T], err error) error {
	if err == nil {
		_, err = poller.PollUntilDone(ctx, everySecond)
	}
	return err
}

func unlessMissing(err error) error {
	if refusal, ok := errors.AsType[*azcore.ResponseError](err); ok && refusal.StatusCode == http.StatusNotFound {
		return nil
	}
	return err
}
