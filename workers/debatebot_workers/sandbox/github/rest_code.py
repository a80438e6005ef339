"""REST: repositories, pull requests, git data, checks and statuses."""

import base64

from debatebot_workers.sandbox.github.entities import CheckRun, Json, Pull, Refusal, Status, not_found
from debatebot_workers.sandbox.github.routes import Call, Routes, first

route = Routes()

_INLINE_LIMIT = 1024 * 1024
_FILE_LIMIT = 3000
_COUNTS = ("additions", "changed_files", "comments", "commits", "deletions", "review_comments")


def _commit(call: Call, name: str, status: int = 422) -> str:
    found = call.repo.git.find(name)
    if found is None or found[1] != "commit":
        raise Refusal(status, f"No commit found for the ref {name}")
    return found[0]


@route("repos/get", "GET ", "metadata")
def get_repository(call: Call) -> object:
    return call.views.repo(call.repo)


@route("pulls/list", "GET /pulls", "pull_requests")
def list_pulls(call: Call) -> object:
    def is_wanted(pull: Pull) -> bool:
        owner = pull.creator.name if pull.fork else call.repo.name.split("/")[0]
        in_state = call.query.get("state", "open") in ("all", "open" if pull.open else "closed")
        return in_state and call.query.get("head") in (None, f"{owner}:{pull.branch}")

    def brief(pull: Pull) -> Json:
        return {name: value for name, value in call.views.pull(pull).items() if name not in _COUNTS}

    return call.page(list(filter(is_wanted, reversed(call.repo.pulls))), brief)


@route("pulls/get", "GET /pulls/{number}", "pull_requests")
def get_pull(call: Call) -> object:
    return call.views.pull(call.pull)


@route("pulls/create", "POST /pulls", "pull_requests", 201)
def create_pull(call: Call) -> object:
    branch, base = call.body["head"], call.body["base"]
    head = _commit(call, f"refs/heads/{branch}")
    if any(pull.open and not pull.fork and (pull.branch, pull.base) == (branch, base) for pull in call.repo.pulls):
        raise Refusal(422, f"A pull request already exists for {branch}.")
    if not call.repo.git.commits(_commit(call, f"refs/heads/{base}"), head):
        raise Refusal(422, f"No commits between {base} and {branch}")
    texts = call.body["title"], call.body.get("body", "")
    pull = call.hub.open_pull(*texts, branch=branch, base=base, head=head, by=call.user, repository=call.repo)
    return call.views.pull(pull)


@route("pulls/list-files", "GET /pulls/{number}/files", "pull_requests")
def list_files(call: Call) -> object:
    return call.page(call.pull.changes[:_FILE_LIMIT], call.views.change)


@route("git/get-ref", "GET /git/ref/{ref*}", "contents")
def get_ref(call: Call) -> object:
    if (ref := f"refs/{call.arguments['ref']}") not in call.repo.git.refs:
        raise not_found()
    return call.views.ref(ref, call.repo.git.refs[ref])


@route("git/list-matching-refs", "GET /git/matching-refs/{ref*}", "contents")
def list_refs(call: Call) -> object:
    refs = sorted(call.repo.git.refs.items())
    return [call.views.ref(ref, sha) for ref, sha in refs if ref.startswith(f"refs/{call.arguments['ref']}")]


@route("git/create-ref", "POST /git/refs", "contents", 201)
def create_ref(call: Call) -> object:
    call.hub.create_ref(call.repo, call.body["ref"], _commit(call, call.body["sha"]), call.user)
    return call.views.ref(call.body["ref"], call.body["sha"])


@route("git/get-blob", "GET /git/blobs/{sha}", "contents")
def get_blob(call: Call) -> object:
    if not (found := call.repo.git.find(call.arguments["sha"])):
        raise not_found()
    return {"sha": found[0], "node_id": found[0], "url": call.views.api, "size": len(found[2])} | _encoded(found[2])


@route("repos/compare-commits", "GET /compare/{base*}[.][.][.]{head*}", "contents")
def compare(call: Call) -> object:
    base, head = (_commit(call, call.arguments[end], 404) for end in ("base", "head"))
    ahead, behind = call.repo.git.commits(base, head), call.repo.git.commits(head, base)
    fork_point = call.repo.git.run("merge-base", base, head).decode().strip()
    return {
        **dict.fromkeys(("url", "html_url", "permalink_url", "diff_url", "patch_url"), call.views.api),
        "ahead_by": len(ahead),
        "behind_by": len(behind),
        "total_commits": len(ahead),
        "status": [["identical", "behind"], ["ahead", "diverged"]][bool(ahead)][bool(behind)],
        "base_commit": call.views.commit(base),
        "merge_base_commit": call.views.commit(fork_point),
        "commits": call.page(ahead, call.views.commit),
        "files": [call.views.change(change) for change in call.repo.git.changes(base, head)[:300]],
    }


@route("repos/get-content", "GET /contents/{path*}", "contents")
def get_content(call: Call) -> object:
    path, commit = call.arguments["path"], _commit(call, call.query.get("ref", call.repo.default_branch), 404)
    if not (found := call.repo.git.find(f"{commit}:{path}")):
        raise not_found()
    sha, kind, content = found
    if kind == "tree":
        rows = call.repo.git.entries(sha)
        return [call.views.entry(f"{path}/{name}", id_, "dir" if is_dir else "file", 0) for name, id_, is_dir in rows]
    inline = _encoded(content) if len(content) <= _INLINE_LIMIT else {"encoding": "none", "content": ""}
    return call.views.entry(path, sha, "file", len(content)) | inline


@route("repos/create-or-update-file-contents", "PUT /contents/{path*}", "contents", 201)
def put_content(call: Call) -> object:
    path, branch = call.arguments["path"], call.body.get("branch", call.repo.default_branch)
    found = call.repo.git.find(f"{_commit(call, f'refs/heads/{branch}', 404)}:{path}")
    if found and call.body.get("sha") != found[0]:
        raise Refusal(409 if "sha" in call.body else 422, f'"sha" must be that of {path}')
    sha = call.hub.commit(call.repo, {path: base64.b64decode(call.body["content"])}, branch, call.user)
    return {"content": None, "commit": {"sha": sha}}


@route("checks/list-for-ref", "GET /commits/{sha}/check-runs", "checks")
def list_check_runs(call: Call) -> object:
    sha, name = _commit(call, call.arguments["sha"]), call.query.get("check_name")
    runs = [run for run in call.repo.check_runs if run.sha == sha and name in (None, run.name)]
    if call.query.get("filter") != "all":
        runs = list({run.name: run for run in runs}.values())
    return {"total_count": len(runs), "check_runs": call.page(runs[::-1], call.views.check_run)}


@route("checks/create", "POST /check-runs", "checks", 201)
def create_check_run(call: Call) -> object:
    run = CheckRun(_commit(call, call.body["head_sha"]), call.body["name"])
    call.hub.write_check_run(call.repo, run, call.body)
    return call.views.check_run(run)


@route("checks/update", "PATCH /check-runs/{id}", "checks")
def update_check_run(call: Call) -> object:
    run = first([run for run in call.repo.check_runs if str(run.id) == call.arguments["id"]])
    call.hub.write_check_run(call.repo, run, call.body)
    return call.views.check_run(run)


@route("repos/get-combined-status-for-ref", "GET /commits/{sha}/status", "statuses")
def combined_status(call: Call) -> object:
    sha = _commit(call, call.arguments["sha"], 404)
    latest = list({status.context: status for status in call.repo.statuses if status.sha == sha}.values())
    states = {status.state for status in latest}
    return {
        "state": "failure" if states & {"failure", "error"} else "success" if states == {"success"} else "pending",
        "statuses": call.page(latest, call.views.status),
        "repository": call.views.repo(call.repo),
        "sha": sha,
        "total_count": len(latest),
        "url": call.views.api,
        "commit_url": call.views.api,
    }


@route("repos/create-commit-status", "POST /statuses/{sha}", "statuses", 201)
def create_status(call: Call) -> object:
    sha, given = _commit(call, call.arguments["sha"]), call.body
    context = given.get("context", "default")
    status = Status(sha, context, given["state"], given.get("description"), given.get("target_url"))
    call.hub.add_status(call.repo, status, call.user)
    return call.views.status(status)


def _encoded(content: bytes) -> Json:
    return {"encoding": "base64", "content": base64.encodebytes(content).decode()}
