//! A small web shop, with an afternoon's uncommitted work on it.

use crate::stage::Stage;
use serde_json::json;

const AUTH: &str = r#"from flask import redirect, request, session, url_for

from .users import find_user


def login():
    user = find_user(request.form["email"])
    if user is None or not user.check(request.form["password"]):
        return "Wrong email or password", 401

    session["user"] = user.id
    return redirect(url_for("home"))


def current_user():
    return session.get("user")


def logout():
    session.pop("user", None)
    return redirect(url_for("home"))
"#;

const CART: &str = r"def total(items):
    return sum(item.price * item.count for item in items)
";

const LOGIN_TEST: &str = r#"def test_login_goes_back_to_the_page(client):
    reply = client.post("/login?next=/cart", data=ALICE)
    assert reply.location == "/cart"
"#;

/// Returns a stage with the shop on it. Work 1 is Claude Code's and ended. Work 2 is Codex's, and
/// work 3 builds on it and is open. One change is uncertain, and one is the person's.
pub fn shop() -> Stage {
    let mut stage = Stage::new();
    stage.write("shop/auth.py", AUTH);
    stage.write("shop/cart.py", CART);
    stage.write("README.md", "# Shop\n");
    stage.write("requirements.txt", "flask==3.0\n");
    stage.person("git rm -qr a.txt b.txt src && git add -A && git commit -qm Shop");

    stage.start("A", "'Fix the login redirect'");
    let auth = AUTH
        .replacen(
            r#"redirect(url_for("home"))"#,
            r#"redirect(safe_next() or url_for("home"))"#,
            1,
        )
        .replace("from .users", "from .urls import safe_next\nfrom .users")
        .replace(r#"session.pop("user", None)"#, "session.clear()");
    stage.save("A", "shop/auth.py", &auth);
    stage.save("A", "tests/test_login.py", LOGIN_TEST);
    stage.call(
        "A",
        "workgate note 'Only paths on our own site are followed'",
    );
    stage.call(
        "A",
        "workgate end 'Login now returns to the page that asked for it'",
    );

    stage.harness = "codex";
    stage.start("B", "'Add discount codes'");
    let discount = "\n\ndef discounted(items, code):\n    return total(items) * (1 - code.rate)\n";
    stage.write("../discount", discount);
    stage.call("B", "cat ../discount >> shop/cart.py");
    stage.call("B", "workgate end");

    stage.harness = "claude";
    stage.call("A", "workgate start 'Round totals to cents'");
    let rounded = discount.replace(
        "total(items) * (1 - code.rate)",
        "round(total(items) * (1 - code.rate), 2)",
    );
    stage.save("A", "shop/cart.py", &(CART.to_owned() + &rounded));
    stage
        .begin(stage.line("A", "opaque 'echo babel==2.16 >> requirements.txt'"))
        .run();
    stage.announce("A", "Stop", json!({}));
    stage.person("workgate status && echo 'Run it with `flask run`.' >> README.md");
    stage
}
