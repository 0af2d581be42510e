// Package s3 keeps a shared cache in a bucket of S3, or of a server like it.
package s3

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"net/url"
	"os"
	"strings"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"canvass/cache"
)

const (
	maxEntryBytes = 256 << 20 // the history of a large repository is the largest
	connections   = 64
)

// Bucket is a prefix in a bucket.
type Bucket struct {
	client       *minio.Client
	name, prefix string
}

// Open reads s3://BUCKET/PREFIX. The endpoint, region and credentials come from
// AWS's usual variables and files. It sends nothing.
func Open(address string) (*Bucket, error) {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil || parsed.Scheme != "s3" || parsed.Host == "" || parsed.User != nil || parsed.RawQuery != "" {
		return nil, fmt.Errorf("a shared cache is written s3://BUCKET/PREFIX, with its endpoint in AWS_ENDPOINT_URL and its keys in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	endpoint, err := url.Parse(cmp.Or(os.Getenv("AWS_ENDPOINT_URL_S3"), os.Getenv("AWS_ENDPOINT_URL"), "https://s3.amazonaws.com"))
	if err != nil || endpoint.Host == "" {
		return nil, fmt.Errorf("AWS_ENDPOINT_URL must be a URL such as https://s3.example.com")
	}
	secure := endpoint.Scheme != "http"
	transport, err := minio.DefaultTransport(secure)
	if err != nil {
		return nil, err
	}
	transport.MaxIdleConnsPerHost = connections
	client, err := minio.New(endpoint.Host, &minio.Options{
		Creds: credentials.NewChainCredentials(providers()), Secure: secure, Transport: transport, MaxRetries: 2,
		Region: cmp.Or(os.Getenv("AWS_REGION"), os.Getenv("AWS_DEFAULT_REGION")),
	})
	if err != nil {
		return nil, err
	}
	return &Bucket{client, parsed.Host, strings.TrimPrefix(strings.Trim(parsed.Path, "/")+"/", "/")}, nil
}

// providers asks a role's endpoint only where the platform has named one, so that
// a machine with no keys does not wait on a metadata service.
func providers() []credentials.Provider {
	chain := []credentials.Provider{&credentials.EnvAWS{}, &credentials.FileAWSCredentials{}}
	if cmp.Or(os.Getenv("AWS_WEB_IDENTITY_TOKEN_FILE"), os.Getenv("AWS_CONTAINER_CREDENTIALS_FULL_URI"), os.Getenv("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI")) != "" {
		chain = append(chain, &credentials.IAM{})
	}
	return chain
}

// List returns the objects whose names start with prefix.
func (b *Bucket) List(ctx context.Context, prefix string) ([]cache.RemoteFile, error) {
	var files []cache.RemoteFile
	for object := range b.client.ListObjectsIter(ctx, b.name, minio.ListObjectsOptions{Prefix: b.prefix + prefix, Recursive: true}) {
		if object.Err != nil {
			return nil, object.Err
		}
		files = append(files, cache.RemoteFile{Name: strings.TrimPrefix(object.Key, b.prefix), Size: object.Size})
	}
	return files, ctx.Err()
}

// Get reads an object.
func (b *Bucket) Get(ctx context.Context, name string) ([]byte, error) {
	object, err := b.client.GetObject(ctx, b.name, b.prefix+name, minio.GetObjectOptions{})
	if err != nil {
		return nil, err
	}
	defer object.Close()
	return io.ReadAll(io.LimitReader(object, maxEntryBytes))
}

// Put writes an object.
func (b *Bucket) Put(ctx context.Context, name string, data []byte) error {
	_, err := b.client.PutObject(ctx, b.name, b.prefix+name, bytes.NewReader(data), int64(len(data)), minio.PutObjectOptions{ContentType: "application/json"})
	return err
}
