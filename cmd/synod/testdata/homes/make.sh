#!/bin/sh
# Stores a home with a finished run, one that asks and one that waits for approval, as a release leaves them.
# Usage: make.sh SYNOD AGENT ARCHIVE, with AGENT built from internal/testkit/agent. Never make an archive again.
set -eu
export WORK=/tmp/synod-fixture
mkdir -p $WORK/bin $WORK/seen $WORK/home $WORK/synod $WORK/repo
ln -s "$1" $WORK/bin/synod
ln -s "$2" $WORK/bin/agent
export HOME=$WORK/home SYNOD_HOME=$WORK/synod PATH=$WORK/bin:/usr/bin:/bin
cd $WORK/repo
printf 'workers = ["alpha", "beta"]\nsandbox = "off"\nproviders.alpha.command = ["agent"]\nproviders.beta.command = ["agent"]\n' >$SYNOD_HOME/config.toml
echo 'package calc' >calc.go
git init -q --template= -b main
git add .
git -c user.name=test -c user.email=test@example.com commit -qm base
echo 'func Mean(values []int) int { return Sum(values) / len(values) }' >>calc.go

echo 'alpha.initial raise div' >$WORK/agents
synod review --task finished
echo 'beta.initial.0.1 ask "Which one?"' >>$WORK/agents
synod review || test $? = 3
echo 'stages = [{id = "one", paths = ["one"], checks = ["true"], criteria = ["x"]}]' >$WORK/plan.toml
synod ship --plan $WORK/plan.toml || test $? = 3
synod server stop

# Checkouts are made again when they are missing, and the rest belongs to one machine.
cd $WORK
rm -rf synod/repos synod/server/*/synod synod/server/*/*token synod/server/*/ports.json synod/server/*/daemon.log
tar -czf "$3" --owner=0 --group=0 synod repo
rm -rf $WORK
