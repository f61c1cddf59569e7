# shellcheck shell=bash disable=SC2154 # smoke-test sets the variables.
# What CloudFront and API Gateway must do, as a visitor sees it. Part of `smoke-test --full`.

readonly prefix=smoke-$code

# Makes the link PREFIX-$1, with the JSON fields in $2.
shorten() {
    api POST /v1/links --data "{\"url\": \"https://example.com/\", \"alias\": \"$prefix-$1\"${2:+, $2}}" >/dev/null
}

# Prints the status and the target for PREFIX-$1.
answer_to() {
    request --globoff --user-agent "$browser" --output /dev/null --write-out '%{http_code} %{redirect_url}' \
        "${@:2}" "$base_url/$prefix-$1"
}

headers_of() { request --user-agent "$browser" --output /dev/null --dump-header - "$base_url$1"; }

# Makes 20 requests for the path $1, of which the cache must answer some.
is_cached() {
    local headers
    headers=$(for _ in {1..20}; do headers_of "$1"; done)
    grep --quiet --ignore-case '^x-cache: hit' <<<"$headers" || { echo "no hit in 20 requests for $1" && return 1; }
}

figure() { api GET "/v1/links/$prefix-$1/stats" | jq --compact-output "$2"; }
has_figure() { [[ $(figure "$1" "$2") == "$3" ]]; }

# Waits until the jq filter $2 gives $3 for the report of PREFIX-$1.
expect_figure() {
    within "$count_seconds" has_figure "$@" || expect "$(figure "$1" "$2")" "$3"
}

# With ClickSource=origin, a redirect does not ask to be cached.
redirects_are_cached() {
    shorten cached || return
    if [[ $(headers_of "/$prefix-cached") == *s-maxage* ]]; then
        is_cached "/$prefix-cached"
    else
        for _ in {1..20}; do answer_to cached >/dev/null; done
    fi
}

new_link_works_at_once() {
    expect "$(answer_to new)" '404 '
    shorten new && expect "$(answer_to new)" '302 https://example.com/'
}

non_ascii_alias_works() {
    shorten café && expect "$(answer_to caf%C3%A9)" '302 https://example.com/'
}

odd_query_gets_through() {
    shorten query '"forward_query": true' || return
    expect "$(answer_to 'query?a=1|{2}100%')" '302 https://example.com/?a=1%7C%7B2%7D100%25'
}

variants_and_limits_work() {
    local variants='[{"name": "a", "url": "example.com/a", "weight": 1}, {"name": "b", "url": "example.com/b", "weight": 1}]'
    shorten notes "\"variants\": $variants" && shorten limited '"max_clicks": 1, "expired_url": "example.com/over"' || return
    expect "$(answer_to limited --header 'Sec-Fetch-Mode: navigate')" '302 https://example.com/'
    expect "$(answer_to limited)" '302 https://example.com/over'
    answer_to notes >/dev/null && answer_to notes --header 'Sec-Purpose: prefetch' >/dev/null
}

notes_reach_the_log() {
    expect_figure notes '[.clicks, .bots, .variants[0].name == "a" or .variants[0].name == "b"]' '[1,1,true]'
    expect_figure limited .clicks 1
}

assets_are_cached() {
    local asset
    asset=$(request "$base_url/app/sign-in" | grep --only-matching '/app/assets/app.css?v=[0-9a-f]*') || return
    is_cached "$asset"
}

check_edge_answers() {
    check 'redirects are cached if they ask to be' redirects_are_cached
    check 'a new link works at once' new_link_works_at_once
    check 'an alias beyond ASCII works' non_ascii_alias_works
    check 'an odd query gets through' odd_query_gets_through
    check 'variants and click limits work' variants_and_limits_work
    check "the dashboard's files are cached" assets_are_cached
    for name in cached new caf%C3%A9 query notes limited; do
        (api DELETE "/v1/links/$prefix-$name" >/dev/null 2>&1) || true
    done
}

check_edge_counts() {
    check 'cache hits are counted' expect_figure cached .clicks 21
    check 'an alias beyond ASCII is counted' expect_figure caf%C3%A9 .clicks 1
    check 'variants, prefetches and fallbacks reach the log' notes_reach_the_log
}
