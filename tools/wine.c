/* The parts of Windows 10 that Qt and Rust need in order to start, and that Wine 8 lacks.
 * wine.py puts this library into the Wine prefix, under each of the names below. No build of
 * linviz carries it. */

#include <windows.h>
#include <ntsecapi.h>

#define EXPORT __declspec(dllexport)

/* bcryptprimitives.dll: Rust's source of random bytes. */

EXPORT BOOL ProcessPrng(void *bytes, SIZE_T count) { return RtlGenRandom(bytes, count); }

/* icuuc.dll: legacy text encodings, which linviz never asks Qt for. No converter can be opened,
 * so nothing calls the functions that take one. */

EXPORT void *ucnv_open(const char *name, int *error) { *error = 16; /* Unsupported. */ return NULL; }
EXPORT int ucnv_countAvailable(void) { return 0; }

#define UNREACHED(name) EXPORT void name(void) { abort(); }
UNREACHED(UCNV_FROM_U_CALLBACK_SUBSTITUTE) UNREACHED(UCNV_TO_U_CALLBACK_SUBSTITUTE)
UNREACHED(ucnv_cbFromUWriteUChars) UNREACHED(ucnv_cbToUWriteUChars) UNREACHED(ucnv_close)
UNREACHED(ucnv_fromUCountPending) UNREACHED(ucnv_fromUnicode) UNREACHED(ucnv_getAvailableName)
UNREACHED(ucnv_getFromUCallBack) UNREACHED(ucnv_getMaxCharSize) UNREACHED(ucnv_getName)
UNREACHED(ucnv_getStandardName) UNREACHED(ucnv_getToUCallBack) UNREACHED(ucnv_reset)
UNREACHED(ucnv_setFromUCallBack) UNREACHED(ucnv_setToUCallBack) UNREACHED(ucnv_toUCountPending)
UNREACHED(ucnv_toUnicode)

/* mscms.dll: the screen's colour profile. Wine's own raises an exception, after which Qt knows no
 * screen. Here there is no profile. */

EXPORT void *OpenColorProfileW(void) { return NULL; }
EXPORT void *WcsCreateIccProfile(void) { return NULL; }
EXPORT BOOL GetColorProfileFromHandle(void) { return FALSE; }
EXPORT BOOL CloseColorProfile(void) { return TRUE; }

/* uisettings.dll: the class UISettings, which Qt asks for the accent colour. The class and its
 * factory are COM objects, each with one method after the six that all such objects have. */

static HRESULT query(void *self, const GUID *wanted, void **found) { *found = self; return S_OK; }
static ULONG count_references(void *self) { return 1; }
static HRESULT inspect(void) { return E_NOTIMPL; }
#define INSPECTABLE query, count_references, count_references, inspect, inspect, inspect

static HRESULT get_colour(void *self, int kind, BYTE *argb) {
    static const BYTE white[] = {255, 255, 255, 255}, black[] = {255, 0, 0, 0};
    static const BYTE blue[] = {255, 0, 120, 215};
    memcpy(argb, kind == 0 ? white : kind == 1 ? black : blue, 4); /* Background, text, accents. */
    return S_OK;
}
static void *settings_methods[] = {INSPECTABLE, get_colour}, *settings = settings_methods;

static HRESULT activate(void *self, void **made) { *made = &settings; return S_OK; }
static void *factory_methods[] = {INSPECTABLE, activate}, *factory = factory_methods;

EXPORT HRESULT DllGetActivationFactory(void *name, void **made) { *made = &factory; return S_OK; }
