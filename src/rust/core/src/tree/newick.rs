//! Newick text. Quotes protect a label, and square brackets hold comments. Spaces outside quotes
//! mean nothing, as in ape, so a tree may be wrapped anywhere.

/// A node as it is written. A tree lists its nodes in preorder.
#[derive(Debug, Default, PartialEq)]
pub struct Node {
    /// `None` for the root.
    pub parent: Option<usize>,
    pub is_tip: bool,
    pub label: String,
    pub length: Option<f64>,
}

/// Each tree of `text`, after the text that stands before it. The list ends at the first that is
/// broken, whose nodes are `None`.
pub fn parse(text: &str) -> Vec<(&str, Option<Vec<Node>>)> {
    let mut scanner = Scanner { rest: text };
    let mut trees = Vec::new();
    loop {
        let title = scanner.title();
        if scanner.rest.is_empty() && !title.contains(char::is_alphanumeric) {
            return trees;
        }
        let nodes = scanner.tree();
        let is_broken = nodes.is_none();
        trees.push((title, nodes));
        if is_broken {
            return trees;
        }
    }
}

struct Scanner<'a> {
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    fn next(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    /// The next character that is neither a space nor in a comment. A comment that never closes
    /// stays, as `[`.
    fn peek(&mut self) -> Option<char> {
        loop {
            self.rest = self.rest.trim_start();
            let mut depth = 0;
            let closes = |byte| {
                depth += i32::from(byte == b'[') - i32::from(byte == b']');
                depth == 0
            };
            match self.rest.bytes().position(closes) {
                Some(end) if end > 0 => self.rest = &self.rest[end + 1..],
                _ => return self.rest.chars().next(),
            }
        }
    }

    fn take(&mut self, wanted: char) -> bool {
        self.peek() == Some(wanted) && self.next().is_some()
    }

    /// Brackets without a comma, as in the gene `aac(6')-Ib`, open no tree.
    fn title(&mut self) -> &'a str {
        let start = self.rest;
        let mut end = start.len();
        while let Some(next) = self.peek() {
            let is_aside = || self.rest[1..].chars().find(|c| "(),".contains(*c)) == Some(')');
            if matches!(next, ';' | '[') || (next == '(' && !is_aside()) {
                break;
            }
            self.next();
            end = self.rest.len();
        }
        &start[..start.len() - end]
    }

    fn word(&mut self) -> String {
        let mut word = String::new();
        while self.peek().is_some_and(|next| !"(),:;[".contains(next)) {
            word.extend(self.next());
        }
        word
    }

    fn label(&mut self) -> Option<String> {
        let Some(quote @ ('\'' | '"')) = self.peek() else {
            return Some(self.word());
        };
        let mut pieces = Vec::new();
        while let Some(inside) = self.rest.strip_prefix(quote) {
            let (piece, rest) = inside.split_once(quote)?;
            pieces.push(piece);
            self.rest = rest;
        }
        Some(pieces.join(&quote.to_string()) + &self.word())
    }

    fn tree(&mut self) -> Option<Vec<Node>> {
        let mut nodes: Vec<Node> = Vec::new();
        let mut parent = None;
        loop {
            let is_tip = !self.take('(');
            let mut node = nodes.len();
            nodes.push(Node {
                parent,
                is_tip,
                ..Node::default()
            });
            if !is_tip {
                parent = Some(node);
                continue;
            }
            loop {
                nodes[node].label = self.label()?;
                if self.take(':') {
                    nodes[node].length = Some(self.word().parse().ok()?);
                }
                parent = nodes[node].parent;
                let Some(above) = parent else {
                    let ends = self.take(';') || self.peek().is_none();
                    return (ends && !nodes[0].is_tip).then_some(nodes);
                };
                if self.take(',') {
                    break;
                }
                node = self.take(')').then_some(above)?;
            }
        }
    }
}
