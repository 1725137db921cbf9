"""A table of 50,000 elements that `keepChanging()` rebuilds every 100 ms, or as fast as it can."""

HEAVY_PAGE = """<h1>Orders</h1><button id="export">Export</button><table></table>
<style nonce="site">table { table-layout: fixed; width: 100% }</style>
<script nonce="site">
  function keepChanging(round = 0) {
    const rows = document.createElement("tbody");
    for (let n = 0; n < 5000; n++) {
      const row = rows.appendChild(document.createElement("tr"));
      for (let column = 0; column < 8; column++) row.insertCell().textContent = n + round;
      const link = row.cells[0].appendChild(document.createElement("a"));
      Object.assign(link, { href: "#" + n, textContent: `Order ${n + round}` });
    }
    document.querySelector("table").replaceChildren(rows);
    setTimeout(keepChanging, 100, round + 1);
  }
</script>"""
