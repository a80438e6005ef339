"""Every GraphQL document that we send. Aliases give like answers one shape."""

_MORE = "pageInfo { hasNextPage endCursor }"
_USER = "id name displayName email active guest app"
_STATE = "id name type position"
_LABEL_NAME = "name parent { name }"
_LABEL = f"id {_LABEL_NAME} isGroup team {{ id }}"
_TEAM = "team { id key name visibility }"
_SCOPE = f"{_TEAM} sharedAccess {{ isShared }}"
_DOCUMENT = "url title content trashed"
_AUTHORS = "externalUser { id name } botActor { id name type }"
_COMMENT = f"id body url createdAt editedAt archivedAt parentId user {{ {_USER} }} {_AUTHORS}"
_SESSION = "agentSession @include(if: $asApp) { id appUser { isMe } }"
_AS_APP = "$asApp: Boolean = false"
_SUBJECT = f"id identifier title description url trashed creator {{ {_USER} }}"
_RELATIVE = f"{_SUBJECT} {_TEAM} state {{ {_STATE} }}"
_GENERATIONS = 5  # how many levels of parents can hold an issue


def _page(field: str, fields: str, size: int, arguments: str = "") -> str:
    return f"{field}(first: {size} {arguments}) {{ nodes {{ {fields} }} {_MORE} }}"


def _issue_page(field: str, fields: str, size: int, variables: str = "") -> str:
    page = _page(field, fields, size, "after: $after")
    return f"query($id: String!, $after: String {variables}) {{ issue(id: $id) {{ page: {page} }} }}"


_DEBATE = '{ name: { containsIgnoreCase: "debate" } }'
_OUR_LABELS = _page("labels", _LABEL_NAME, 5, f"filter: {{ or: [{_DEBATE}, {{ parent: {_DEBATE} }}] }}")


def _lineage(generations: int) -> str:
    above = f"parent {{ {_lineage(generations - 1)} }}" if generations > 1 else ""
    return f"id identifier url trashed state {{ {_STATE} }} {_OUR_LABELS} {above}"


THREAD = f"""query($id: String!, {_AS_APP}) {{ issue(id: $id) {{
    {_SUBJECT} {_SCOPE} updatedAt
    parent {{ {_RELATIVE} }}
    lineage: parent {{ {_lineage(_GENERATIONS)} }}
    state {{ {_STATE} }}
    project {{ name }}
    {_page("children", f"id state {{ {_STATE} }}", 50)}
    {_page("labels", _LABEL, 50)}
    {_page("attachments", "url", 50)}
    {_page("documents", _DOCUMENT, 10)}
    {_page("comments", f"{_COMMENT} {_SESSION}", 100)}
}} }}"""
COMMENTS = _issue_page("comments", f"{_COMMENT} {_SESSION}", 100, _AS_APP)
LABELS = _issue_page("labels", _LABEL, 50)
ATTACHMENTS = _issue_page("attachments", "url", 50)
DOCUMENTS = _issue_page("documents", _DOCUMENT, 10)
HISTORY = _issue_page(
    "history", f"createdAt addedLabels {{ {_LABEL_NAME} }} actor {{ {_USER} }} botActor {{ id name type }}", 50
)

_TEAMS = _page("teams", "id key name visibility", 50)
SURROUNDINGS = f"""query($id: String!) {{ issue(id: $id) {{
    {_SCOPE}
    parent {{ {_RELATIVE} }}
    project {{ name url description content {_TEAMS} }}
    {_page("children", _RELATIVE, 50)}
    {_page("attachments", "url", 100)}
}} }}"""
DOCUMENT = f"""query($id: String!) {{ document(id: $id) {{
    {_DOCUMENT} {_TEAM} issue {{ {_TEAM} }} cycle {{ {_TEAM} }} project {{ {_TEAMS} }} initiative {{ visibility }}
}} }}"""

ISSUE = f"query($id: String!) {{ issue(id: $id) {{ {_SUBJECT} }} }}"
_ATTACHED = _page("attachmentsForURL", f"issue {{ {_SUBJECT} }}", 50, "url: $url")
ATTACHED_TO = f"query($url: String!) {{ page: {_ATTACHED} }}"
USER = f"query($id: String!) {{ user(id: $id) {{ {_USER} }} }}"
COMMENT_AUTHOR = "query($id: String!) { viewer { id } comment(id: $id) { user { id } } }"
WORKFLOW = f"""query($id: String!) {{ issue(id: $id) {{
    project {{ id }}
    team {{ id states(first: 250) {{ nodes {{ {_STATE} }} {_MORE} }} }}
}} }}"""

_NAMED_LABELS = _page("issueLabels", _LABEL, 50, "filter: $filter, after: $after")
NAMED_LABELS = f"query($filter: IssueLabelFilter, $after: String) {{ page: {_NAMED_LABELS} }}"
LABELLING = f"""query($id: String!, $filter: IssueLabelFilter, $after: String) {{
    issue(id: $id) {{ team {{ id }} {_page("labels", _LABEL, 50)} }}
    named: {_NAMED_LABELS}
}}"""


def _recent(field: str, fields: str, variables: str = "", arguments: str = "") -> str:
    page = _page(field, fields, 50, f"filter: {{ updatedAt: {{ gt: $since }} }}, after: $after {arguments}")
    return f"query($since: DateTimeOrDuration, $after: String {variables}) {{ page: {page} }}"


RECENT_ISSUES = _recent("issues", f"id description {_OUR_LABELS}")
RECENT_DOCUMENTS = _recent("documents", "issue { id }", arguments="includeArchived: true")
RECENT_COMMENTS = _recent("comments", f"body issue {{ id }} {_SESSION}", _AS_APP)

_ACTIVITY = f"""id createdAt signal user {{ {_USER} }} sourceComment {{ {_COMMENT} }}
    content {{ kind: __typename ... on AgentActivityPromptContent {{ body }} }}"""
AGENT_SESSION = f"""query($id: String!, $after: String) {{ agentSession(id: $id) {{
    id url createdAt
    appUser {{ isMe name displayName }}
    creator {{ {_USER} }}
    issue {{ id delegate {{ isMe }} }}
    comment {{ {_COMMENT} }}
    sourceComment {{ {_COMMENT} }}
    {_page("activities", _ACTIVITY, 50, "after: $after")}
}} }}"""
CREATE_ACTIVITY = """mutation($input: AgentActivityCreateInput!) {
    result: agentActivityCreate(input: $input) { success entity: agentActivity { id } }
}"""

CREATE_COMMENT = f"""mutation($input: CommentCreateInput!) {{
    result: commentCreate(input: $input) {{ success entity: comment {{ {_COMMENT} }} }}
}}"""
UPDATE_COMMENT = f"""mutation($id: String!, $input: CommentUpdateInput!) {{
    result: commentUpdate(id: $id, input: $input) {{ success entity: comment {{ {_COMMENT} }} }}
}}"""
CREATE_REACTION = """mutation($input: ReactionCreateInput!) {
    result: reactionCreate(input: $input) { success entity: reaction { id } }
}"""
CREATE_LABEL = """mutation($input: IssueLabelCreateInput!) {
    result: issueLabelCreate(input: $input) { success entity: issueLabel { id } }
}"""
CREATE_ISSUE = f"""mutation($input: IssueCreateInput!) {{
    result: issueCreate(input: $input) {{ success entity: issue {{ {_SUBJECT} }} }}
}}"""
DESCRIBE_ISSUE = f"""mutation($id: String!, $input: IssueUpdateInput!) {{
    result: issueUpdate(id: $id, input: $input) {{ success entity: issue {{ {_SUBJECT} }} }}
}}"""
UPDATE_ISSUE = """mutation($id: String!, $input: IssueUpdateInput!) {
    result: issueUpdate(id: $id, input: $input) { success entity: issue { id } }
}"""
