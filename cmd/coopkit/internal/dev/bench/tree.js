// The state as a tree. Its rows are kept from one showing to the next, so that a click lands.

export class Tree {
  #open = new Set();

  constructor(list, onToggle) {
    this.list = list;
    list.addEventListener('click', ({ target }) => {
      const { path } = target.closest('button')?.dataset ?? {};
      if (path === undefined) return;
      if (!this.#open.delete(path)) this.#open.add(path);
      onToggle();
    });
  }

  get open() { return [...this.#open]; }

  // Shows some workbench.Nodes.
  show(nodes, list = this.list) {
    nodes ??= [];
    while (list.children.length > nodes.length) list.lastChild.remove();
    nodes.forEach((node, i) => {
      const [button, value, children] = (list.children[i] ?? list.appendChild(newRow())).children;
      button.dataset.path = node.path;
      button.disabled = !node.branch;
      button.ariaExpanded = node.branch ? String(this.#open.has(node.path)) : null;
      setText(button, node.name);
      setText(value, ` ${node.value}`);
      this.show(node.children, children);
    });
  }
}

function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

function newRow() {
  const row = document.createElement('li');
  row.append(...['button', 'span', 'ul'].map((tag) => document.createElement(tag)));
  return row;
}
