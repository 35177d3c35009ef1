# Builds configs/ every night, keeps the history, publishes the site and writes the job's summary.
# To use it in your own repository, copy it unchanged and pin roc-report in .github/roc-report.txt (docs/builds.md).
# In a public repository, GitHub stops a schedule after 60 days without activity.
name: Reports

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

concurrency: reports

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 60
    permissions:
      contents: write
    outputs:
      status: ${{ steps.build.outputs.status }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.11"
      - name: Install
        run: pip install --quiet --requirement .github/roc-report.txt
      # A branch, since a cache or an artifact would expire.
      - name: Fetch the history
        run: |
          found=$(git ls-remote --heads origin report-history)
          if [ -n "$found" ]; then
            git fetch --depth 1 origin report-history
            git worktree add --detach history FETCH_HEAD
          else
            git worktree add --detach history
            git -C history switch --orphan report-history
          fi
      # A bad config (2) or a failed check (3) still leaves a site to publish. The last job raises the alarm.
      - name: Build
        id: build
        run: |
          status=0
          run-report configs -o site --history history --summary "$GITHUB_STEP_SUMMARY" || status=$?
          echo "status=$status" >>"$GITHUB_OUTPUT"
          test -f site/index.html
      - name: Keep the history
        working-directory: history
        run: |
          git add --all
          if ! git diff --cached --quiet; then
            git -c user.name='github-actions[bot]' -c user.email='github-actions[bot]@users.noreply.github.com' \
              commit --quiet --message "Add the results of $(date --utc +%F)"
            git push origin HEAD:refs/heads/report-history
          fi
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v5

  verdict:
    needs: [build, publish]
    runs-on: ubuntu-latest
    permissions: {}
    steps:
      - name: Fail on a bad config or a failed check
        env:
          STATUS: ${{ needs.build.outputs.status }}
        run: exit "$STATUS"
