#!/bin/sh
# Completes through Neovim's own LSP client, after an edit on a line with a character outside the basic plane.
set -eu
NOISYN=$(realpath "$NOISYN")
export NOISYN
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir code
for n in $(seq 20); do
    echo "log($n); door.open(); door.close();" > "code/door$n.js"
    echo "log($n); pump.start(); pump.stop();" > "code/pump$n.js"
done
"$NOISYN" train code --language javascript -o model --quiet > /dev/null
echo "log('🚪'); pump.start();" > code/new.js

cat > check.lua <<'LUA'
local function check()
  local config = { name = 'noisyn', cmd = { vim.env.NOISYN, 'lsp', 'model' }, root_dir = vim.fn.getcwd() .. '/code' }
  local id = (vim.lsp.start or vim.lsp.start_client)(config)
  vim.lsp.buf_attach_client(0, id)
  local client = vim.lsp.get_client_by_id(id)
  assert(vim.wait(30000, function() return client.initialized end), 'the server did not start')

  local length = #vim.api.nvim_get_current_line()
  vim.api.nvim_buf_set_text(0, 0, length, 0, length, { ' pump.st()' })
  vim.api.nvim_win_set_cursor(0, { 1, length + #' pump.st' })
  local position = vim.lsp.util.make_position_params(0, client.offset_encoding)
  local items = vim.lsp.buf_request_sync(0, 'textDocument/completion', position, 30000)[id].result.items
  vim.lsp.util.apply_text_edits({ items[1].textEdit }, vim.api.nvim_get_current_buf(), client.offset_encoding)
  local line = vim.api.nvim_get_current_line()
  assert(line == "log('🚪'); pump.start(); pump.stop()", line)
end

local passed, reason = pcall(check)
io.stderr:write(passed and 'Neovim completed pump.stop\n' or reason .. '\n')
vim.cmd(passed and 'quitall!' or 'cquit!')
LUA
HOME=$scratch nvim --headless --clean -n code/new.js -c 'luafile check.lua'
