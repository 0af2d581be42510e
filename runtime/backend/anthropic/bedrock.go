package anthropic

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2/bedrock"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/feature/ec2/imds"
	"github.com/aws/smithy-go/logging"

	"canvass/runtime/agent"
	"canvass/runtime/backend/loop"
)

// NewBedrock reaches Amazon Bedrock with a Bedrock key, or with AWS's usual
// variables and profiles. It asks an instance's metadata server only when
// AWS_EC2_METADATA_DISABLED is false. It sends nothing.
func NewBedrock() (agent.Backend, error) {
	metadata := imds.ClientDisabled
	if strings.EqualFold(os.Getenv("AWS_EC2_METADATA_DISABLED"), "false") {
		metadata = imds.ClientEnabled
	}
	aws, err := config.LoadDefaultConfig(context.Background(),
		config.WithEC2IMDSClientEnableState(metadata), config.WithDefaultsMode("legacy"), config.WithLogger(logging.Nop{})) // The mode "auto" would ask it too.
	if err != nil {
		return nil, fmt.Errorf("the AWS configuration cannot be read: %w", err)
	}
	if aws.Region == "" {
		return nil, errors.New("bedrock needs a region; set AWS_REGION")
	}
	provider := loop.Provider{
		URL: "https://bedrock-runtime." + aws.Region + ".amazonaws.com", KeyVariable: "AWS_BEARER_TOKEN_BEDROCK", URLVariable: "ANTHROPIC_BEDROCK_BASE_URL",
	}
	key := os.Getenv(provider.KeyVariable)
	if key == "" {
		provider.Credentials = "AWS_PROFILE or AWS_ACCESS_KEY_ID, or set " + provider.KeyVariable
	}
	endpoint, err := provider.Endpoint(key, os.Getenv(provider.URLVariable))
	if err != nil {
		return nil, err
	}
	signedIn := func(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
		if key == "" {
			if _, err := aws.Credentials.Retrieve(request.Context()); err != nil {
				return nil, agent.Errorf(agent.Auth, "AWS gave no credentials (%v); check %s", err, provider.Credentials)
			}
		}
		return next(request)
	}
	info := agent.Info{Kind: "bedrock", Models: Models(geography(aws.Region) + ".anthropic."), HasSmallModel: true}
	b := connect(info, endpoint, option.WithMiddleware(signedIn), bedrock.WithConfig(aws))
	b.oldVersion = "bedrock-2023-05-31"
	return b, nil
}

// geography names the inference profiles that keep a request near its region.
func geography(region string) string {
	if strings.HasPrefix(region, "us-gov-") {
		return "us-gov"
	}
	continent, _, _ := strings.Cut(region, "-")
	return cmp.Or(map[string]string{"us": "us", "eu": "eu"}[continent], "global")
}
