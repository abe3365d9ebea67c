package abi

// Slot is a method's place in its interface's vtable.
type Slot int

// The slots.
const (
	IUnknown_QueryInterface Slot = 0
	IUnknown_Release        Slot = 2

	IUIAutomation_ElementFromHandle     Slot = 6
	IUIAutomation_ElementFromPoint      Slot = 7
	IUIAutomation_GetFocusedElement     Slot = 8
	IUIAutomation_get_ControlViewWalker Slot = 14
	IUIAutomation_CreateCacheRequest    Slot = 20

	IUIAutomation2_put_TransactionTimeout Slot = 63

	IUIAutomationCacheRequest_AddProperty Slot = 3

	IUIAutomationElement_SetFocus                     Slot = 3
	IUIAutomationElement_GetRuntimeId                 Slot = 4
	IUIAutomationElement_BuildUpdatedCache            Slot = 9
	IUIAutomationElement_GetCurrentPropertyValueEx    Slot = 11
	IUIAutomationElement_GetCachedPropertyValueEx     Slot = 13
	IUIAutomationElement_GetCurrentPatternAs          Slot = 14
	IUIAutomationElement_get_CurrentBoundingRectangle Slot = 43

	IUIAutomationTreeWalker_GetParentElement      Slot = 3
	IUIAutomationTreeWalker_GetFirstChildElement  Slot = 4
	IUIAutomationTreeWalker_GetNextSiblingElement Slot = 6

	IUIAutomationInvokePattern_Invoke Slot = 3

	IUIAutomationTogglePattern_Toggle Slot = 3

	IUIAutomationSelectionItemPattern_Select Slot = 3

	IUIAutomationScrollItemPattern_ScrollIntoView Slot = 3

	IUIAutomationExpandCollapsePattern_Expand Slot = 3

	IUIAutomationValuePattern_SetValue Slot = 3

	IUIAutomationRangeValuePattern_SetValue Slot = 3

	IUIAutomationTextPattern_GetSelection      Slot = 5
	IUIAutomationTextPattern_get_DocumentRange Slot = 7

	IUIAutomationTextRange_GetText             Slot = 12
	IUIAutomationTextRange_MoveEndpointByRange Slot = 15

	IUIAutomationTextRangeArray_GetElement Slot = 4

	IShellLinkW_GetPath Slot = 3

	IPersistFile_Load Slot = 5
)

// GUID names a class or an interface.
type GUID string

// The GUIDs.
const (
	CLSID_CUIAutomation8                   GUID = "{e22ad333-b25f-460c-83d0-0581107395c9}"
	CLSID_ShellLink                        GUID = "{00021401-0000-0000-c000-000000000046}"
	IID_IShellLinkW                        GUID = "{000214f9-0000-0000-c000-000000000046}"
	IID_IPersistFile                       GUID = "{0000010b-0000-0000-c000-000000000046}"
	IID_IUIAutomation                      GUID = "{30cbe57d-d9d0-452a-ab13-7ac5ac4825ee}"
	IID_IUIAutomation2                     GUID = "{34723aff-0c9d-49d0-9896-7ab52df8cd8a}"
	IID_IUIAutomationInvokePattern         GUID = "{fb377fbe-8ea6-46d5-9c73-6499642d3059}"
	IID_IUIAutomationTogglePattern         GUID = "{94cf8058-9b8d-4ab9-8bfd-4cd0a33c8c70}"
	IID_IUIAutomationSelectionItemPattern  GUID = "{a8efa66a-0fda-421a-9194-38021f3578ea}"
	IID_IUIAutomationScrollItemPattern     GUID = "{b488300f-d015-4f19-9c29-bb595e3645ef}"
	IID_IUIAutomationExpandCollapsePattern GUID = "{619be086-1f4e-4ee4-bafa-210128738730}"
	IID_IUIAutomationValuePattern          GUID = "{a94cd8b1-0844-4cd6-9d2d-640537ab39e9}"
	IID_IUIAutomationRangeValuePattern     GUID = "{59213f4f-7346-49e5-b120-80555987a148}"
	IID_IUIAutomationTextPattern           GUID = "{32eba289-3583-42c9-9c59-3b6d9a1e9b6a}"
)
