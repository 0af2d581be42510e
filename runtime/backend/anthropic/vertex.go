package anthropic

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/google"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
)

const googleLogin = "GOOGLE_APPLICATION_CREDENTIALS, or run `gcloud auth application-default login`"

// NewVertex reaches Vertex AI with Google's application default credentials,
// from a file and never from a metadata server. It sends nothing.
//
// The SDK's own vertex package would bring in gRPC, whose start-up every command
// would pay for, so this is a middleware of the SDK's.
func NewVertex() (agent.Backend, error) {
	file, err := os.ReadFile(cmp.Or(os.Getenv("GOOGLE_APPLICATION_CREDENTIALS"), gcloudCredentials()))
	var credentials *google.Credentials
	if err == nil {
		ctx := context.WithValue(context.Background(), oauth2.HTTPClient, &http.Client{Timeout: 30 * time.Second})
		credentials, err = google.CredentialsFromJSON(ctx, file, "https://www.googleapis.com/auth/cloud-platform")
	}
	if err != nil {
		return nil, fmt.Errorf("vertex has no credentials (%w); set %s", err, googleLogin)
	}
	project := cmp.Or(os.Getenv("ANTHROPIC_VERTEX_PROJECT_ID"), os.Getenv("GOOGLE_CLOUD_PROJECT"), credentials.ProjectID)
	if project == "" {
		return nil, errors.New("vertex needs a project; set ANTHROPIC_VERTEX_PROJECT_ID")
	}
	region := cmp.Or(os.Getenv("CLOUD_ML_REGION"), "global")
	provider := loop.Provider{URL: "https://" + vertexHost(region), Credentials: googleLogin, URLVariable: "ANTHROPIC_VERTEX_BASE_URL"}
	endpoint, err := provider.Endpoint("", strings.TrimSuffix(strings.TrimRight(os.Getenv(provider.URLVariable), "/ \r\n"), "/v1"))
	if err != nil {
		return nil, err
	}
	route := vertexRoute{tokens: credentials.TokenSource, models: "projects/" + project + "/locations/" + region + "/publishers/anthropic/models/"}
	b := connect(agent.Info{Kind: "vertex", Models: Models(""), HasSmallModel: true}, endpoint, option.WithMiddleware(route.send))
	b.oldVersion = "vertex-2023-10-16"
	b.About.Regional = region != "global"
	return b, nil
}

func gcloudCredentials() string {
	home, _ := os.UserHomeDir() // With none, the file is not found.
	dir := filepath.Join(home, ".config")
	if runtime.GOOS == "windows" {
		dir = os.Getenv("APPDATA")
	}
	if !filepath.IsAbs(dir) { // or the repository could supply the file
		dir = string(filepath.Separator)
	}
	return filepath.Join(cmp.Or(os.Getenv("CLOUDSDK_CONFIG"), filepath.Join(dir, "gcloud")), "application_default_credentials.json")
}

func vertexHost(region string) string {
	switch region {
	case "global":
		return "aiplatform.googleapis.com"
	case "us", "eu":
		return "aiplatform." + region + ".rep.googleapis.com"
	}
	return region + "-aiplatform.googleapis.com"
}

type vertexRoute struct {
	tokens oauth2.TokenSource
	models string
}

// send moves the model from the body to the path, and the API's version from a header to the body.
func (v vertexRoute) send(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	token, err := v.tokens.Token()
	if err != nil {
		return nil, agent.Errorf(agent.Auth, "Google gave no token (%s); check %s", strings.Join(strings.Fields(err.Error()), " "), googleLogin)
	}
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return nil, err
	}
	model := gjson.GetBytes(body, "model").Str
	body, _ = sjson.DeleteBytes(body, "model") // Both paths are valid.
	body, _ = sjson.SetBytes(body, "anthropic_version", request.Header.Get("Anthropic-Version"))

	request = request.Clone(request.Context())
	request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(body)), int64(len(body))
	request.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	request.URL = request.URL.JoinPath("..", v.models, url.PathEscape(model)+":streamRawPredict")
	request.Header.Del("Anthropic-Version")
	token.SetAuthHeader(request)
	return next(request)
}
