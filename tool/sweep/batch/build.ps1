# Completes a bundle whose build was exported: build.ps1 CHECKOUT [BUILD_DIR]
#
# This is the twin of build.sh, for Windows PowerShell 5.1 and later. The build's command is PowerShell.
param([Parameter(Mandatory = $true)][string]$Checkout, [string]$Directory)
$ErrorActionPreference = 'Stop'

$root = $PSScriptRoot
$Checkout = (Resolve-Path -LiteralPath $Checkout).ProviderPath
$patch = Join-Path $root 'changes.patch'
$state = @{ patched = $false; status = 0 }

function prepare([string]$tree, [string]$name) {
    if ((git -C $Checkout rev-parse 'HEAD^{tree}') -ne $tree) { throw "$Checkout is not at the commit that this bundle was made from" }
    git -C $Checkout diff --quiet HEAD
    if ($LASTEXITCODE) { throw "$Checkout has changes of its own" }
    if (-not $Directory) { $Directory = "$(git -C $Checkout rev-parse --absolute-git-dir)/unskip/exported/$name" }
    $script:Directory = [IO.Directory]::CreateDirectory(
        $ExecutionContext.SessionState.Path.GetUnresolvedProviderPathFromPSPath($Directory)).FullName
    foreach ($old in 'build', 'source', 'files', 'build.status') {
        if (Test-Path -LiteralPath "$root/$old") { Remove-Item -Recurse -Force -LiteralPath "$root/$old" }
    }
    if (-not (Get-Item -LiteralPath $patch).Length) { return }
    git -C $Checkout apply --whitespace=nowarn $patch
    if ($LASTEXITCODE) { throw 'the patch does not apply' }
    $state.patched = $true
}

function variable([string]$pair) {
    $name, $text = $pair -split '=', 2
    [Environment]::SetEnvironmentVariable($name, $text)
}

function build([string]$command) {
    $env:UNSKIP_SOURCE_DIR = $Checkout
    $env:UNSKIP_BUILD_DIR = $Directory
    if (-not $env:UNSKIP_JOBS) { $env:UNSKIP_JOBS = [Environment]::ProcessorCount }
    $file = Join-Path $root 'build-command.ps1'
    [IO.File]::WriteAllText($file, "`$ErrorActionPreference = 'Stop'`n$command`nexit `$LASTEXITCODE`n", [Text.Encoding]::UTF8)
    $log = New-Object IO.StreamWriter (Join-Path $root 'build.log')
    # Under Stop, PowerShell 5.1 takes a line on standard error for a failure.
    $ErrorActionPreference = 'Continue'
    Push-Location -LiteralPath $Checkout
    & (Get-Process -Id $PID).Path -NoProfile -NonInteractive -ExecutionPolicy Bypass -File $file 2>&1 | ForEach-Object {
        $log.WriteLine("$_")
        [Console]::WriteLine("$_")
    }
    $state.status = $LASTEXITCODE
    Pop-Location
    $log.Dispose()
    if ($state.status) { [Console]::Error.WriteLine('build.ps1: the build failed; run.ps1 takes its log to unskip') }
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
        Copy-Item -Recurse -Force -LiteralPath $item.FullName -Destination $to
    }
}

function complete_bundle { [IO.File]::WriteAllText("$root/build.status", "$($state.status)`n") }

try {
    . ([ScriptBlock]::Create([IO.File]::ReadAllText("$root/recipe.ps1")))
} catch {
    [Console]::Error.WriteLine("build.ps1: $($_.Exception.Message)")
    exit 2
} finally {
    if ($state.patched) { git -C $Checkout apply --whitespace=nowarn -R $patch }
}
exit 0
