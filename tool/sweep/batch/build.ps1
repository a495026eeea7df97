# Completes a bundle whose build was exported: build.ps1 [CHECKOUT [BUILD_DIR]]
#
# This is the twin of build.sh, for Windows PowerShell 5.1 and later. The build's command is PowerShell.
param([string]$Checkout, [string]$Directory)
$ErrorActionPreference = 'Stop'

$root = $PSScriptRoot
if ($Checkout) { $Checkout = (Resolve-Path -LiteralPath $Checkout).ProviderPath }
$state = @{ patched = $false; status = 0 }
$bytewise = [Text.Encoding]::GetEncoding(28591)
try { [Console]::OutputEncoding = New-Object Text.UTF8Encoding $false } catch { } # git's paths are read through it

function needs_variable([string]$name) {
    if ($Checkout -and -not (Test-Path "env:$name")) { throw "set ${name}: the configuration has {env:$name}, whose value does not travel in a bundle" }
}

function Read-Note([string]$name) { if ([IO.File]::Exists("$notes/$name")) { [IO.File]::ReadAllLines("$notes/$name") } }

function Write-Note([string]$name, [string[]]$lines) { [IO.File]::WriteAllLines("$notes/$name", $lines) }

function Expand-Patch([string]$hash) {
    foreach ($bundle in @($root) + [IO.Directory]::GetDirectories("$root/..")) {
        $file = "$bundle/changes.patch"
        if (-not [IO.File]::Exists($file) -or (git hash-object --no-filters $file) -ne $hash) { continue }
        $kept = New-Object 'Collections.Generic.List[string]'
        $all = New-Object 'Collections.Generic.List[string]'
        foreach ($line in $bytewise.GetString([IO.File]::ReadAllBytes($file)).Split([char]10)) {
            if ($line -cmatch '^= (\d+) (\d+)$') { $all.AddRange($kept.GetRange([int]$Matches[1] - 1, [int]$Matches[2])); continue }
            $kept.Add($line)
            $all.Add($line)
        }
        [IO.File]::WriteAllBytes("$notes/patch", $bytewise.GetBytes([string]::Join("`n", $all)))
        return
    }
    throw "neither this bundle nor one beside it has its changes.patch; put the round trip's bundles side by side"
}

function share([string]$id) {
    $state.id = $id
    if ($Checkout) { return }
    foreach ($other in @($root) + [IO.Directory]::GetDirectories("$root/..")) {
        if (-not [IO.File]::Exists("$other/build.id") -or [IO.File]::ReadAllText("$other/build.id") -ne $id) { continue }
        if ($other -eq $root) { exit 0 }
        foreach ($part in 'build', 'source', 'files', 'build.log', 'build.status', 'build.id') {
            if (Test-Path -LiteralPath "$root/$part") { Remove-Item -Recurse -Force -LiteralPath "$root/$part" }
            if (Test-Path -LiteralPath "$other/$part") { Copy-Item -Recurse -Force -LiteralPath "$other/$part" -Destination $root }
        }
        exit 0
    }
    throw 'no bundle beside this one has been built for its target; name a checkout to build in'
}

function prepare([string]$tree, [string]$name, [string]$hash, [string]$trip, [string]$stamp) {
    if ((git -C $Checkout rev-parse 'HEAD^{tree}') -ne $tree) { throw "$Checkout is not at the commit that this bundle was made from" }
    git -C $Checkout diff --quiet HEAD
    if ($LASTEXITCODE) { throw "$Checkout has changes of its own" }
    $exported = "$(git -C $Checkout rev-parse --absolute-git-dir)/unskip/exported"
    if (-not $Directory) { $Directory = "$exported/$name" }
    $script:Directory = [IO.Directory]::CreateDirectory(
        $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Directory)).FullName
    $script:notes = [IO.Directory]::CreateDirectory("$exported/.$name").FullName
    $state.build = "$hash $trip $script:Directory"
    $state.stamp = $stamp
    foreach ($old in 'build', 'source', 'files', 'build.status', 'build.id') {
        if (Test-Path -LiteralPath "$root/$old") { Remove-Item -Recurse -Force -LiteralPath "$root/$old" }
    }
    if ("$(Read-Note last)" -ne $state.build -or "$(Read-Note maker)" -eq $stamp) {
        [IO.File]::Delete("$notes/last")
        Expand-Patch $hash
    }
    if (-not [IO.File]::ReadAllBytes("$notes/patch").Length) { return }
    git -C $Checkout apply --whitespace=nowarn "$notes/patch"
    if ($LASTEXITCODE) { throw 'the patch does not apply' }
    $state.patched = $true
}

function variable([string]$pair) {
    $name, $text = $pair -split '=', 2
    [Environment]::SetEnvironmentVariable($name, $text)
}

function Get-Untracked {
    foreach ($module in @('') + @(git -C $Checkout submodule --quiet foreach --recursive 'echo $displaypath/')) {
        "$(git -C "$Checkout/$module" ls-files -z --others --directory)".Split([char]0) | Where-Object { $_ } |
            ForEach-Object { "$module$_".TrimEnd('/') }
    }
}

function New-Set([string[]]$names) { , [Collections.Generic.HashSet[string]]::new($names, [StringComparer]::OrdinalIgnoreCase) }

function Invoke-Build([string]$command) {
    $before = New-Set @(Get-Untracked)
    $env:UNSKIP_SOURCE_DIR = $Checkout
    $env:UNSKIP_BUILD_DIR = $Directory
    if (-not $env:UNSKIP_JOBS) { $env:UNSKIP_JOBS = [Environment]::ProcessorCount }
    $file = Join-Path $root 'build-command.ps1'
    [IO.File]::WriteAllText($file, "`$ErrorActionPreference = 'Stop'`n$command`nexit `$LASTEXITCODE`n", [Text.Encoding]::UTF8)
    $log = New-Object IO.StreamWriter "$notes/log"
    # Under Stop, PowerShell 5.1 takes a line on standard error for a failure.
    $ErrorActionPreference = 'Continue'
    Push-Location -LiteralPath $Checkout
    & (Get-Process -Id $PID).Path -NoProfile -NonInteractive -ExecutionPolicy Bypass -File $file 2>&1 | ForEach-Object {
        $log.WriteLine("$_")
        [Console]::WriteLine("$_")
    }
    Write-Note status "$LASTEXITCODE"
    Pop-Location
    $log.Dispose()
    Write-Note made (@(Read-Note made) + @(Get-Untracked | Where-Object { -not $before.Contains($_) }))
    Write-Note maker $state.stamp
    Write-Note last $state.build
}

function build([string]$command) {
    if (-not [IO.File]::Exists("$notes/last")) { Invoke-Build $command }
    [IO.File]::Copy("$notes/log", "$root/build.log", $true)
    $made = New-Set @(Read-Note made)
    $state.private = New-Set @(Get-Untracked | Where-Object { -not $made.Contains($_) })
    $state.status = [int]"$(Read-Note status)"
    if ($state.status) { [Console]::Error.WriteLine('build.ps1: the build failed; run.ps1 takes its log to unskip') }
}

function Test-Private([string]$path) {
    $top = $Checkout.TrimEnd('\', '/') + [IO.Path]::DirectorySeparatorChar
    if (-not $path.StartsWith($top, 'OrdinalIgnoreCase')) { return $false }
    for ($rest = $path.Substring($top.Length).Replace('\', '/').TrimEnd('/'); $rest; $rest = $rest -replace '/?[^/]*$') {
        if ($state.private.Contains($rest) -or "/$rest".EndsWith('/.git')) { return $true }
    }
    $false
}

function Copy-Data($item, [string]$to) {
    $real = $item
    if ($item.LinkType -eq 'SymbolicLink') {
        $real = Get-Item -Force -LiteralPath ([IO.Path]::GetFullPath(
                [IO.Path]::Combine([IO.Path]::GetDirectoryName($item.FullName), @($item.Target)[0])))
    }
    if ((Test-Private $item.FullName) -or (Test-Private $real.FullName)) {
        [Console]::Error.WriteLine("build.ps1: $($item.FullName) is not tracked, and stays out of the bundle")
    } elseif ($real.PSIsContainer) {
        [void][IO.Directory]::CreateDirectory($to)
        foreach ($inner in Get-ChildItem -Force -LiteralPath $real.FullName) { Copy-Data $inner "$to/$($inner.Name)" }
    } else {
        [IO.File]::Copy($real.FullName, $to, $true)
    }
}

function collect([string]$area, [string]$pattern, [int]$needed) {
    if ($state.status) { return }
    $from = $(if ($area -eq 'build') { $Directory } else { $Checkout }).TrimEnd('\', '/') + [IO.Path]::DirectorySeparatorChar
    if (-not [IO.Path]::IsPathRooted($pattern)) { $pattern = [Management.Automation.WildcardPattern]::Escape($from) + $pattern }
    $found = @(Get-Item -Force -Path $pattern -ErrorAction SilentlyContinue)
    if ($needed -and -not $found.Count) { throw "nothing to deploy matches '$pattern'" }
    foreach ($item in $found) {
        $name = if ($item.FullName.StartsWith($from, 'OrdinalIgnoreCase')) { $item.FullName.Substring($from.Length) } else { $item.Name }
        $to = [IO.Directory]::CreateDirectory([IO.Path]::GetDirectoryName("$root/$area/$name")).FullName
        if ($area -eq 'source' -and $needed) {
            Copy-Data $item $(if ("$($item.FullName)$([IO.Path]::DirectorySeparatorChar)" -eq $from) { "$root/$area" } else { "$root/$area/$name" })
        } else {
            Copy-Item -Recurse -Force -LiteralPath $item.FullName -Destination $to
        }
    }
}

function complete_bundle {
    [IO.File]::WriteAllText("$root/build.status", "$($state.status)`n")
    [IO.File]::WriteAllText("$root/build.id", $state.id)
}

try {
    . ([ScriptBlock]::Create([IO.File]::ReadAllText("$root/recipe.ps1")))
} catch {
    [Console]::Error.WriteLine("build.ps1: $($_.Exception.Message)")
    exit 2
} finally {
    if ($state.patched) { git -C $Checkout apply --whitespace=nowarn -R "$notes/patch" }
}
exit 0
