-- The string functions that take a pattern. Lua's own do the work where they surely end soon. The rest goes to
-- PatternSearch, which SCRIPT KILL can stop.
local host = ...
local search, longestForNative = host.search, host.longestForNative
local find, match, gmatch, gsub, sub = string.find, string.match, string.gmatch, string.gsub, string.sub
local concat, type, tonumber, select, error = table.concat, type, tonumber, select, error

local limits, limitCount = {}, 0

local function isText(value)
  return type(value) == "string" or type(value) == "number"
end

-- Lua's own functions also get all bad arguments, to complain of them.
local function isQuick(subject, pattern)
  local limit = limits[pattern]
  if not limit then
    if not isText(pattern) then return true end
    limit = longestForNative(pattern)
    if limitCount == 200 then limits, limitCount = {}, 0 end
    if limit >= 0 then limits[pattern], limitCount = limit, limitCount + 1 end
  end
  if type(subject) == "string" then return #subject <= limit end
  return type(subject) ~= "number" or limit >= 32
end

local function offset(subject, init)
  return find(subject, "", init, true) - 1
end

-- Turns the answer of a search into that of a match.
local function captures(subject, first, last, ...)
  if not first then return nil end
  if select("#", ...) == 0 then return sub(subject, first, last) end
  return ...
end

local function orNil(first, ...)
  if not first then return nil end
  return first, ...
end

function string.find(subject, pattern, init, plain)
  if isQuick(subject, pattern) then return find(subject, pattern, init, plain) end
  subject = subject .. ""
  plain = plain or not find(pattern, "^[^%^$*+?.([%%%z-]*[%^$*+?.([%%-]") or nil
  return orNil(search(subject, pattern .. "", offset(subject, init), plain))
end

function string.match(subject, pattern, init)
  if isQuick(subject, pattern) then return match(subject, pattern, init) end
  subject = subject .. ""
  return captures(subject, search(subject, pattern, offset(subject, init)))
end

function string.gmatch(subject, pattern)
  if isQuick(subject, pattern) then return gmatch(subject, pattern) end
  subject, pattern = subject .. "", gsub(pattern, "^%^", "%%^") -- Here it is no anchor.
  local from = 0
  local function advance(first, last, ...)
    if not first then return end
    from = last < first and first or last
    return captures(subject, first, last, ...)
  end
  return function()
    if from <= #subject then return advance(search(subject, pattern, from)) end
  end
end
string.gfind = string.gmatch

local function substitute(replacement, subject, first, last, ...)
  if not first then return end
  local value
  if type(replacement) == "function" then
    value = replacement(captures(subject, first, last, ...))
  elseif type(replacement) == "table" then
    value = replacement[captures(subject, first, last, ...)]
  elseif not find(replacement, "%", 1, true) then
    value = replacement
  else
    local found = { [0] = sub(subject, first, last), captures(subject, first, last, ...) }
    value = gsub(replacement, "%%(.?)", function(letter)
      if not tonumber(letter) then return letter == "" and "\0" or letter end
      return found[tonumber(letter)] or error("invalid capture index")
    end)
  end
  if value and not isText(value) then error("invalid replacement value (a " .. type(value) .. ")") end
  return first, last, value or sub(subject, first, last)
end

function string.gsub(subject, pattern, replacement, most)
  if isQuick(subject, pattern) then return gsub(subject, pattern, replacement, most) end
  gsub("", "x", replacement, most)
  subject = subject .. ""
  most = sub(pattern, 1, 1) == "^" and (tonumber(most) or 1) >= 1 and 1 or tonumber(most) or #subject + 1
  local pieces, count, copied, from = {}, 0, 0, 0
  while count + 1 <= most and from <= #subject do
    local first, last, value = substitute(replacement, subject, search(subject, pattern, from))
    if not first then break end
    pieces[2 * count + 1], pieces[2 * count + 2] = sub(subject, copied + 1, first - 1), value
    count, copied, from = count + 1, last, last < first and first or last
  end
  pieces[2 * count + 1] = sub(subject, copied + 1)
  return concat(pieces), count
end
