package autoreview

import (
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/stretchr/testify/require"
)

func TestEitherLimitEndsTheDayAndTheAdviceRaisesIt(t *testing.T) {
	limit := Amount{Reviews: 3, USD: 2}
	for _, c := range []struct {
		spent           Amount
		obstacle, raise string
	}{
		{Amount{Reviews: 2, USD: 1.99}, "", ""},
		{Amount{Reviews: 3}, "today's budget of 3 reviews is spent", " --daily-reviews 6"},
		{Amount{Reviews: 1, USD: 2.5}, "today's budget of $2.00 is spent", " --daily-usd 4.50"},
		{Amount{Reviews: 9, USD: 2}, "today's budget of $2.00 is spent", " --daily-usd 4.00 --daily-reviews 12"},
	} {
		require.Equal(t, c.obstacle, c.spent.Obstacle(limit))
		require.Equal(t, c.raise, c.spent.RaiseFlag(limit))
	}
}

func TestADayIsTheLocalOneAlsoWhereSummerTimeSkipsMidnight(t *testing.T) {
	for _, name := range []string{"UTC", "Europe/Berlin", "America/Santiago", "Asia/Beirut"} {
		zone, err := time.LoadLocation(name)
		require.NoError(t, err)
		for now := time.Date(2024, 1, 1, 0, 30, 0, 0, zone); now.Year() == 2024; now = now.Add(time.Hour) {
			today, tomorrow := Day(now)
			require.Equal(t, now.Day(), today.Day(), now)
			require.Equal(t, now.Day(), tomorrow.Add(-time.Second).Day(), now)
			require.NotEqual(t, now.Day(), tomorrow.Day(), now)
		}
	}
}
