package channel_test

import (
	"testing"

	"github.com/cabinet/cabinet/internal/channel/channeltest"
)

func TestEveryChannelKeepsTheContract(t *testing.T) {
	for name, start := range channeltest.Services() {
		t.Run(name, func(t *testing.T) { channeltest.Contract(t, start) })
	}
}
